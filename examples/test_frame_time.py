"""A Playwright test that holds a page to a GPU budget. Run it with `pytest test_frame_time.py`."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import gpulens

PAGE = Path(__file__).with_name("ripples") / "index.html"
BUDGET_MS = float(os.environ.get("BUDGET_MS", 250))
# These draw on the CPU, as a CI runner has to. On a GPU, keep only the first.
FLAGS = [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-webgpu-adapter=swiftshader",
    "--use-angle=swiftshader",
]


@pytest.fixture
def page():
    """pytest-playwright's `page` does as well, if its browser has those flags."""
    installed = os.environ.get("CHROME_PATH") or shutil.which("chromium")
    which = {"executable_path": installed} if installed else {"channel": "chromium"}
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(args=FLAGS, **which) as browser,
    ):
        yield browser.new_page()


def test_the_glow_stays_within_the_budget(page, tmp_path):
    # The page has to make its device inside a block.
    with gpulens.measure(page):
        page.goto(PAGE.as_uri())
        page.wait_for_function("window.drawn > 0")
        page.get_by_label("Glow").check()

        with gpulens.measure(page) as glowing:
            drawn = page.evaluate("drawn")
            page.wait_for_function("goal => drawn >= goal", arg=drawn + 10)

    glowing.save(tmp_path / "glow.gpulens")
    assert glowing.main.names == ["ripples", "glow"]
    assert glowing.total.mean_ms < BUDGET_MS
