"""One built site, one server and one browser, shared by every browser test."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Page

from gpulens._browser.launch import Browser, BrowserOptions, open_browser
from gpulens._site import temporary_site
from gpulens._site.server import serve_folder


@pytest.fixture(scope="session")
def site() -> Iterator[Path]:
    with temporary_site() as folder:
        yield folder


@pytest.fixture(scope="session")
def site_url(site: Path) -> Iterator[str]:
    with serve_folder(site) as url:
        yield url


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    """On SwiftShader even where there is a GPU, so that the tests mean the same everywhere."""
    with open_browser(BrowserOptions(software=True)) as opened:
        yield opened


@pytest.fixture(scope="session")
def installed(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder outside the checkout, into which pip has installed the project's wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--target", folder / "installed", *folder.glob("*.whl")], check=True)
    return folder / "installed"


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    opened = browser.new_page()
    yield opened
    opened.close()
