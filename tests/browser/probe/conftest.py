import contextlib

import pytest

from gpulens._site.server import serve_folder
from gpulens._sources.page import PageOptions, open_page
from tests.browser.probe.driver import PAGES, PATIENCE_S, Watched
from tests.browser.probe.installed_apps import install_apps, install_minilm


@pytest.fixture(scope="session")
def pages_url():
    with serve_folder(PAGES, isolated=False) as url:
        yield url


@pytest.fixture(scope="session")
def apps():
    return install_apps()


@pytest.fixture(scope="session")
def minilm(apps):
    """The folder of the transformers.js page. Serve it with `root=apps`."""
    return install_minilm(apps)


@pytest.fixture
def watch(browser, pages_url):
    """Opens a page of pages/, or any target, under the probe. Timing is on unless told."""
    with contextlib.ExitStack() as stack:

        def open_watched(target="", *, timing=True, limits=None, **options) -> Watched:
            is_name = isinstance(target, str) and "://" not in target
            location = pages_url + target if is_name else str(target)
            options = PageOptions(**{"timeout_s": PATIENCE_S, **options})
            opened = open_page(browser, location, options, timing=timing, limits=limits)
            return Watched(stack.enter_context(opened))

        yield open_watched
