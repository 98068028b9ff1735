import pytest

from gpulens._site.server import serve_folder
from tests.browser.probe.driver import PAGES


@pytest.fixture(scope="session")
def url():
    with serve_folder(PAGES, isolated=False) as served:
        yield served
