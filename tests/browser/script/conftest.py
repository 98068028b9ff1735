import shutil
from pathlib import Path

import pytest

from gpulens._cli.app import run
from tests.browser.probe.driver import PAGES
from tests.browser.script.server import serve_strictly


@pytest.fixture(scope="session")
def script_pages(tmp_path_factory):
    """The probe's scenarios and those of pages/, beside the script."""
    folder = tmp_path_factory.mktemp("script")
    for source in (PAGES, Path(__file__).with_name("pages")):
        shutil.copytree(source, folder, dirs_exist_ok=True)
    assert run(["script", "-o", str(folder / "gpulens.js")]) == 0
    return folder


@pytest.fixture
def strict_url(script_pages, tmp_path):
    with serve_strictly(script_pages, tmp_path) as url:
        yield url
