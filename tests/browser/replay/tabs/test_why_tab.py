"""The Why tab, and the tabs that its problems lead to, in the dashboard of `attach`."""

import pytest
from playwright.sync_api import expect

from gpulens._tasks.relay import Relay, open_dashboard
from tests.browser.dashboard.driver import dashboard


@pytest.mark.quick("Why")
def test_find_overdraw_and_see_its_layers(
    arm, short_jobs, choose_finding, browser, site_url, tmp_path
):
    choose_finding("overdraw", "one", 2)
    page = arm("faults.overdraw&size=160x96&loop=paced&layers=30")
    with dashboard(browser) as lens:
        open_dashboard(lens.page, site_url, tmp_path)
        relay = Relay(page.source, lens.page)
        # The fixture has taken the first reports.
        first, poll = [page.reports[:]], page.source.poll
        page.source.poll = lambda seconds: first.pop() if first else poll(seconds)

        def until(condition):
            return lens.until(lambda: relay.step() and condition())

        lens.tab("Why")
        start = lens.page.get_by_role("button", name="Find out why")
        until(lambda: start.is_visible() and start.is_enabled())
        start.click()
        until(lens.page.get_by_text("one / c (30 draws): ").count)
        expect(lens.page.get_by_text("30.0 layers take")).to_be_visible()
        until(lens.page.get_by_text("from 0 to 30.").is_visible)

        assert "gpulens" not in lens.page.locator(".findings").inner_text()

        lens.press("Show it in the frame")
        until(lens.page.get_by_text("The selection covers 25.0%").is_visible)
        expect(lens.page.get_by_role("tab", name="Frame")).to_be_focused()

        lens.tab("Tiles")
        until(lens.page.get_by_role("button", name="Trace").is_visible)
        lens.page.get_by_label("Grid").select_option(index=0)
        lens.tab("Why")
        lens.page.get_by_text("30.0 layers take").click()
        # Three quarters have one layer, and the fourth has 30.
        until(lens.page.get_by_text("of one. 8.2 layers on 15,360 covered pixels.").is_visible)
        expect(lens.page.get_by_text("layers, after the depth test")).to_contain_text("030layers")
        top_left = "data.image[0][95 * 160]"
        assert [lens.model("tile-layers", at) for at in (top_left, "data.image[0][0]")] == [30, 1]
        lens.page.get_by_label("Heatmap").select_option("Time")
        until(lens.page.get_by_text("a bin, net of fixed cost").is_visible)
        lens.until(lambda: lens.model("tile-layers", "get_length()") == 0)
        assert lens.complaints == []
