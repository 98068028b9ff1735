"""Replay from the dashboard of `attach`, on a page that goes on running."""

import pytest
from playwright.sync_api import expect

from pyengine.capture.file import read_capture, save_capture
from pyengine.measurements.draws import plan
from pyengine.replay.rows import choose_rows
from pyengine.replay.search import Survey
from tests.browser.dashboard.driver import dashboard
from tests.browser.dashboard.endurance import census, page_cycle, visit_tabs

SIDE, COSTLY = 100, 150
#: A pixel of the costly draw, which covers the left half, and one of speck 145, which is 2x2.
LEFT_HALF, SPECK = (25.5, -25.5), (90.5, -95.5)


@pytest.fixture
def planted_rows(monkeypatch):
    """Singles out the costly draw and groups the others, so that no time decides the rows."""

    def chosen(facts, _survey, _trials, regroup):
        return choose_rows(facts, Survey([1] * len(facts), [COSTLY]), 12, regroup=regroup)

    monkeypatch.setattr(plan, "choose_rows", chosen)


def test_collect_pick_trace_and_rough_use_then_pick_in_the_saved_capture(
    arm, short_jobs, planted_rows, browser, site_url, tmp_path
):
    page = arm(f"costs.crowd&draws=200&at={COSTLY}&size={SIDE}x{SIDE}&rounds=1&loop=paced")
    with dashboard(browser) as lens:
        lens.attach(page.source, site_url, tmp_path)
        relay = lens.relay
        # The fixture has taken the first reports.
        first, poll = [page.reports[:]], page.source.poll
        page.source.poll = lambda seconds: first.pop() if first else poll(seconds)

        until = lens.until

        def selected():
            rows, events = lens.model("events", "selected.indices"), lens.columns("events")
            return {key: values[rows[0]] for key, values in events.items()} if rows else {}

        def pick(pixel, wanted):
            lens.page.mouse.click(*lens.point("draw-picker-chart", *pixel))
            return until(lambda: wanted(row := selected()) and row)

        until(lambda: lens.pass_names.all_inner_texts() == ["crowd"])
        lens.tab("Frame")
        until(lambda: lens.columns("events").get("name"))
        lens.press("Collect timing data")
        until(lambda: "group" in lens.columns("events")["type"])
        expect(lens.page.get_by_text("Replay is of frame")).to_contain_text("Verified")
        # The groups come in the order of their times.
        whole, fixed, *groups = lens.columns("events")["name"]
        assert (whole, fixed) == ("crowd", "fixed cost")
        assert sorted(groups) == ["even", "red (100 draws)", "red (99 draws)"]

        costly = pick(LEFT_HALF, lambda row: row.get("type") == "draw")
        assert (costly["pipeline"], costly["triangles"], costly["instances"]) == ("even", 1, 1)
        expect(lens.page.get_by_text("The selection covers")).to_contain_text("covers 49.")
        speck = pick(SPECK, lambda row: row.get("pipeline") == "red")
        assert speck["depth"] == costly["depth"] + 1
        expect(lens.page.locator(".slick-cell.selected").first).to_be_in_viewport(ratio=0.9)

        lens.tab("Tiles")
        lens.page.get_by_label("Grid").select_option(index=0)
        lens.press("Trace")
        until(lambda: len(relay.recorder.measurements) == 2 and lens.columns("tile-map").get("us"))
        (grid,) = relay.recorder.measurements[1].data["surfaces"][0]["grids"]
        tile_us = [1000 * tile["time"]["mean_ms"] for tile in grid["bins"]]
        assert lens.columns("tile-map")["us"] == pytest.approx(tile_us)
        frames = relay.recorder.frame_count
        until(lambda: relay.recorder.frame_count > frames + 2)

        lens.page.locator("#captures").get_by_text("Save", exact=True).click()
        (saved,) = until(lambda: [path for path in tmp_path.iterdir() if path.stat().st_size])
        assert [each.kind for each in read_capture(saved).measurements] == ["draws", "tiles"]

        counts = []
        for number in range(2):
            page_cycle(lens, page.page, number)
            visit_tabs(lens, replay=False)
            counts.append(census(lens))
        assert counts[1]["Bokeh models"] == counts[0]["Bokeh models"]

        save_capture(relay.recorder.capture(), tmp_path / "attach.gpulens")
        lens.open_file(tmp_path / "attach.gpulens")
        lens.tab("Frame")
        until(lens.page.get_by_text("Replay is of frame").filter(has_text="A capture").count)
        assert pick(LEFT_HALF, lambda row: row.get("name") == "even")["replay"] == costly["replay"]
        assert lens.complaints == []
