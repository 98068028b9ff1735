"""The Live tab is on the page, and works, before Panel has loaded."""

import pytest
from playwright.sync_api import expect

from pyengine.protocol import SetPaused
from tests.browser.dashboard.driver import dashboard

#: Null if a redraw has replaced an element since it was found.
PLACES = """(elements) => !elements.every((each) => each.isConnected) ? null :
  elements.flatMap((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x, y, width, height];
  })"""
BARS = "(path) => path.getAttribute('d').split('M').length - 1"


def test_a_live_chart_comes_before_panel_which_takes_over_its_frames_in_place(browser, site_url):
    with dashboard(browser) as lens:
        page, held = lens.page, []
        page.route("**/dashboard.pack*", lambda route: held.append(route))
        page.goto(f"{site_url}?scene=calibration")
        lens.press("Start timing")
        bands = page.locator("#preview .sketch path")
        expect(bands).to_have_count(5)
        at_first = bands.first.evaluate(BARS)
        lens.until(lambda: bands.first.evaluate(BARS) > at_first)
        # Paused, since a longer note on a card would move all that is below it.
        lens.send(SetPaused(True))
        expect(page.locator("#preview .cards")).to_contain_text("until the pause")
        drawn = bands.first.evaluate(BARS)
        colours = bands.evaluate_all("(paths) => paths.map((path) => path.getAttribute('fill'))")
        before = lens.until(lambda: page.locator(".cards, .sketch, .costs th").evaluate_all(PLACES))

        held.pop().continue_()
        expect(page.locator("#preview")).to_have_count(0)
        assert len(lens.charted(1)) >= drawn
        fills = "renderers.filter((r) => r.name).map((r) => r.glyph.fill_color.value)"
        assert lens.model("live-chart", fills) == colours
        after = lens.until(
            lambda: page.locator(".cards, .bk-Figure, .costs th").evaluate_all(PLACES)
        )
        assert after == pytest.approx(before, abs=1)
        assert lens.complaints == []
