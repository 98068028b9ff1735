"""The Tile Timeline and the Tile Browser, under a stock Chrome's floored clock."""

import dataclasses

import pytest
from playwright.sync_api import expect

from pyengine.capture.contents import Measurement
from pyengine.capture.file import read_capture, save_capture
from tests.browser.dashboard.driver import STOCK_CHROME, dashboard
from tests.browser.replay.conftest import shorten_scene_jobs


def click_in_timeline(lens, row_name, nth=0):
    """Clicks the middle of the `nth` box called `row_name` that is in view."""
    start, end = (lens.model("tile-timeline-chart", f"x_range.{edge}") for edge in ("start", "end"))
    boxes = lens.columns("tile-timeline")
    middles = [
        ((left + right) / 2, (top + bottom) / 2)
        for name, left, right, top, bottom in zip(
            *(boxes[key] for key in ("name", "left", "right", "top", "bottom")), strict=True
        )
        if name.startswith(row_name) and start < left < right < end
    ]
    lens.page.mouse.click(*lens.point("tile-timeline-chart", *middles[nth]))


@pytest.mark.quick("Tiles")
def test_trace_then_click_through_both_views_save_and_open(browser, site_url, tmp_path):
    with dashboard(browser) as lens:
        page = lens.page
        lens.open(
            f"{site_url}?scene=calibration&timing=on", f"{STOCK_CHROME}\ntamper.floor = true;"
        )
        lens.charted(2)
        shorten_scene_jobs(lens)
        expect(lens.status).to_contain_text("Clock step 65.5 µs")
        lens.tab("Tiles")
        trace, details = page.get_by_role("button", name="Trace"), page.locator(".about.passes")
        page.get_by_label("Grid").select_option(index=1)
        trace.click()
        expect(trace).to_be_disabled()
        expect(trace).to_be_enabled()

        page.get_by_label("Pass").select_option(label="hot-corner")
        expect(details).to_contain_text("Surface of hot-corner")
        click_in_timeline(lens, "work-4")
        expect(details).to_contain_text("Compute onlyyes")
        expect(page.get_by_label("Pass").locator("option:checked")).to_have_text("work-4")
        expect(page.get_by_text("Tiles plus fixed cost")).to_contain_text("of hot-corner")
        page.get_by_label("Pass").select_option(label="hot-corner")
        expect(details).to_contain_text("Surface of hot-corner")
        expect(details).to_contain_text("First surfaceyes")
        heat = lens.columns("tile-map")
        assert len(heat["us"]) == 16
        expect(page.get_by_text("Tiles plus fixed cost")).to_contain_text("unsplit pass")

        lens.press("Fit pass")
        lens.until(lambda: lens.model("tile-timeline-chart", "x_range.start") > 0)
        page.mouse.click(*lens.point("tile-browser-chart", 48, -80))
        expect(details).to_contain_text("at (32, 64)")
        assert lens.columns("tile-timeline-selection")["name"] == ["bin at (32, 64)"]

        click_in_timeline(lens, "bin at (0, 0)")
        expect(details).to_contain_text("at (0, 0)")
        assert lens.columns("tile-map-selection")["place"] == ["(0, 0)"]
        click_in_timeline(lens, "Render")
        expect(details).to_contain_text("The pass scissored to the bin")

        page.get_by_label("Grid").select_option(index=0)
        lens.until(lambda: len(lens.columns("tile-map")["us"]) == 4)
        page.mouse.click(*lens.point("tile-browser-chart", 10, -10))
        expect(details).to_contain_text("Base tiles4")

        saved = lens.save(tmp_path)
        (traced,) = read_capture(saved).measurements
        (corner,) = (each for each in traced.data["surfaces"] if each["name"] == "hot-corner")
        tile_us = [1000 * tile["time"]["mean_ms"] for tile in corner["grids"][-1]["bins"]]
        assert heat["us"] == pytest.approx(tile_us)
        lens.open_file(saved)
        expect(page.get_by_text("A capture cannot be replayed")).to_be_visible()
        expect(trace).to_be_disabled()
        expect(details).to_contain_text("Surface of")
        page.get_by_label("Pass").select_option(label="hot-corner")
        lens.until(lambda: lens.columns("tile-map") == heat)
        assert lens.model("tile-picture", "get_length()") == 1

        damaged = [Measurement("tiles", 1, {"surfaces": [{"kind": "<b>"}]})]
        save_capture(dataclasses.replace(read_capture(saved), measurements=damaged), saved)
        lens.open_file(saved.rename(tmp_path / "damaged.gpulens"))
        expect(page.get_by_text("cannot be read")).to_contain_text("'<b>'")
        assert lens.complaints == []
