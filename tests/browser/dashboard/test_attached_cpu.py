"""An attached page's tracks reach the dashboard: a hitch's cause and lanes, and a profile."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from gpulens._sources.opener import Setup
from gpulens._sources.page import open_page
from gpulens._tasks.watching.sampling import for_recording
from pyengine.capture.tracks import Collector
from tests.browser.dashboard.driver import dashboard

PAGE = Path(__file__).parents[1] / "hitches" / "planted"


@pytest.mark.quick("CPU")
def test_a_freeze_gets_its_function_and_lanes_and_profile_counts_the_calls(
    browser, site_url, tmp_path
):
    options = for_recording(Setup(), None).armed().page
    with (
        open_page(browser, f"{PAGE}?plant=function", options, timing=True) as source,
        dashboard(browser) as lens,
    ):
        page = lens.page
        source.page.wait_for_function("window.drawn > 30", polling=50)
        lens.attach(source, site_url, tmp_path)
        freeze = page.locator(".hitches button", has_text="running findPaths at main.js:48").first
        lens.until(freeze.count)
        expect(page.locator(".alert")).to_contain_text("Stutter")
        freeze.click()
        lens.until(lambda: "findPaths" in lens.columns("timeline").get("name", ()))

        lens.tab("CPU")
        lens.until(page.get_by_role("button", name="Profile").count)
        lens.press("Profile")
        lens.until(page.locator(".flame").count)
        row = page.locator(".profile tr", has_text="submit")
        expect(row.locator("td").nth(0)).to_have_text("main.js:35")
        expect(row.locator("td").nth(1)).to_have_text("1")
        assert [each.kind for each in lens.relay.recorder.measurements] == ["cpu"]
        running = source.collectors.running
        assert Collector.SAMPLES not in running or Collector.SPARSE_SAMPLES in running
        assert lens.complaints == []
