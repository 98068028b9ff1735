import pytest

from tests.browser.probe.driver import PAGES
from webapp.host.site.server import serve_folder


@pytest.fixture(scope="session")
def url():
    with serve_folder(PAGES, isolated=False) as served:
        yield served
