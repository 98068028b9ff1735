import csv
import math
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pyengine.capture.file import read_capture
from pyengine.capture.model import PassInfo, RawFrame
from tests.browser.dashboard.driver import capture_of, dashboard
from tests.browser.replay.conftest import shorten_scene_jobs
from tests.unit.analysis.synthetic import frames_costing
from tests.unit.analysis.test_drift import costs_at, ramp

NO_WEBGPU = "delete WorkerNavigator.prototype.gpu;"
TRACE = Path(__file__).parents[2] / "data" / "h100-stock-clock.csv"
MS = 1_000_000


def events(lens):
    """The Events table's columns, with None for an empty cell."""
    return {
        name: [None if isinstance(v, float) and math.isnan(v) else v for v in values]
        for name, values in lens.columns("events").items()
    }


def cell(lens, text):
    return lens.page.locator(".slick-cell", has_text=text).first


@pytest.fixture(scope="module")
def visit(browser):
    with dashboard(browser) as driver:
        yield driver


@pytest.fixture
def viewer(lens, site_url):
    """The dashboard in a browser with no WebGPU."""
    if "viewer" not in lens.page.url:
        lens.open(f"{site_url}?viewer", NO_WEBGPU)
    return lens


@pytest.mark.quick("Live", "Frame")
def test_click_on_the_chart_to_a_selected_draw_then_save_reload_and_open(lens, site_url, tmp_path):
    lens.open(f"{site_url}?scene=calibration&timing=on")
    lens.charted(1)
    shorten_scene_jobs(lens)
    lens.press("Record")
    start = lens.charted(1)[-1]
    lens.charted(10, after=start)
    lens.page.get_by_role("button", name="Stop").click()
    expect(lens.page.locator(".about")).to_contain_text("Showing Recording")
    recorded = read_capture(lens.save(tmp_path))
    assert (recorded.conditions.target, recorded.conditions.width) == ("calibration", 360)
    assert recorded.streams[-1].frames
    lens.press("Back to live")

    lens.press("Pause")
    expect(lens.status).to_contain_text("paused")
    number = lens.charted(1, after=lens.frame_number() - 2)[-1] - 3
    lens.page.mouse.click(
        *lens.point("live-chart", number, lens.model("live-chart", "y_range.end") / 9)
    )
    expect(lens.page.get_by_role("textbox", name="Frame")).to_have_value(str(number))
    lens.until(lambda: "draws" in lens.columns("events").get("name", []))
    cell(lens, "draws").click()
    lens.press("Selected pass only")
    cell(lens, "green-4").click()
    expect(lens.page.get_by_text("by replay")).to_contain_text("green-4")
    lens.until(lambda: lens.columns("timeline-selection")["name"] == ["draws"])
    # The picture has taken some of the timeline's room.
    lens.until(
        lambda: (
            lens.ask("dashboard", "timeline_width") == lens.model("timeline-chart", "inner_width")
        )
    )
    before = events(lens)
    replay = dict(zip(before["name"], before["replay"], strict=True))
    assert None not in (replay["green-4"], replay["yellow-1"])
    saved = lens.save(tmp_path)

    lens.open(f"{site_url}?viewer", NO_WEBGPU)
    expect(lens.problem).to_contain_text("no WebGPU")
    lens.open_file(saved)
    expect(lens.page.locator(".about")).to_contain_text(saved.name)
    lens.tab("Frame")
    lens.page.get_by_role("textbox", name="Frame").fill(str(number))
    lens.page.keyboard.press("Enter")
    lens.until(lambda: events(lens).get("cost") == before["cost"])
    assert events(lens) == before
    expect(lens.page.get_by_role("button", name="Collect timing data")).to_be_disabled()


def test_overlap_regions_and_exact_nanoseconds_in_timeline_and_events(viewer, tmp_path):
    passes = (
        PassInfo("a", regions=("outer", "inner")),
        PassInfo("b", regions=("outer", "inner")),
        PassInfo("c", regions=("outer",)),
        PassInfo("<b>x</b>"),
    )
    offsets = [0, 4 * MS, MS, 5 * MS, 2 * MS, 6 * MS, 8 * MS, 8 * MS + 1000]
    frame = RawFrame(0, passes, [2**60 + 1 + ns for ns in offsets], 0, 0.5, 0.4, 12)
    viewer.open_file(capture_of(tmp_path / "overlap.gpulens", [frame]))
    viewer.tab("Frame")
    viewer.until(
        lambda: events(viewer).get("name") == ["outer", "inner", "a", "b", "c", "<b>x</b>"]
    )
    table = events(viewer)
    assert table["eop_to_eop"] == [6000, 5000, 4000, 1000, 1000, 2001]
    assert table["top_to_eop"] == [6000, 5000, 4000, 4000, 4000, 1]
    assert (table["cost"][-1], table["idle_before"][-1]) == (1, 2000)
    page = viewer.page
    expect(page.get_by_text("Passes overlap").locator("..")).to_contain_text(
        "Total 6.00 ms Sum 12.0 ms Span 8.00 ms Idle 2.00 ms"
    )
    expect(cell(viewer, "<b>x</b>")).to_be_visible()

    heading = page.locator(".slick-header-column", has_text="TOP to EOP")
    expect(heading).to_have_count(0)
    page.get_by_role("checkbox", name="TOP to EOP").check()
    heading.click()
    heading.click()
    expect(page.locator(".slick-row").filter(has_text="<b>x</b>")).to_have_css("top", "0px")

    viewer.press("Execution Duration")

    def lanes_of_b():
        bars = viewer.columns("timeline")
        return [
            top + 0.4 for top, name in zip(bars["top"], bars["name"], strict=True) if name == "b"
        ]

    viewer.until(lambda: len(lanes_of_b()) == 2)
    assert lanes_of_b() == pytest.approx([2, 6])
    page.wait_for_timeout(500)
    on_b = viewer.point("timeline-chart", 3, 6)
    page.mouse.click(*on_b)
    expect(page.locator(".slick-cell.selected", has_text="b").first).to_have_text("b")
    page.mouse.move(on_b[0] + 2, on_b[1])
    expect(page.locator(".bk-tooltip-content:visible")).to_contain_text(
        "EOP to EOP 1.00 ms, TOP to EOP 4.00 ms"
    )
    page.mouse.wheel(0, -300)
    viewer.until(lambda: viewer.model("timeline-chart", "x_range.end") < 8)


def test_real_h100_trace_gets_a_speed_change_mark(viewer, tmp_path):
    with TRACE.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    passes = tuple(PassInfo(row["pass"]) for row in rows[:5])
    stamps = [int(row[end]) for row in rows for end in ("begin_ns", "end_ns")]
    frames = [RawFrame(n, passes, stamps[10 * n : 10 * n + 10], n * 16.7) for n in range(600)]
    viewer.open_file(capture_of(tmp_path / "h100.gpulens", frames))
    viewer.tab("Live")
    marks = viewer.until(lambda: (found := viewer.columns("speed-changes")).get("x") and found)
    assert all(150 <= frame <= 250 for frame in marks["x"])
    assert "a likely change of GPU speed" in marks["label"][0]
    expect(viewer.status).to_contain_text("Clock step 65.5 µs")


def test_slow_drift_is_shaded_worded_and_left_out_of_the_statistics(viewer, tmp_path):
    frames = frames_costing(costs_at(ramp(300, 200, 400, 1.3)))
    viewer.open_file(capture_of(tmp_path / "drift.gpulens", frames))
    drift = viewer.until(lambda: (found := viewer.columns("speed-drifts")).get("x0") and found)
    assert drift == {"x0": [pytest.approx(300, abs=45)], "x1": [pytest.approx(500, abs=45)]}
    marks = viewer.columns("speed-changes")
    assert marks["x"] == drift["x1"]
    assert re.fullmatch(r"a likely drift of GPU speed\n1\.[23]\d times slower", marks["label"][0])
    expect(viewer.page.get_by_text("the GPU's speed likely drifted")).to_be_visible()


def test_planted_slow_frame_is_listed_blamed_and_opens(viewer, tmp_path):
    passes = (PassInfo("steady"), PassInfo("spiky"))
    frames = []
    for n in range(100):
        begin = (n + 1) * 50 * MS + n
        end = begin + (30 if n in (40, 70) else 2) * MS
        frames.append(RawFrame(n, passes, [begin, begin + MS, begin + MS, end], n * 50))
    viewer.open_file(capture_of(tmp_path / "hitch.gpulens", frames))
    hitch = viewer.page.locator(".hitches button")
    expect(hitch).to_contain_text(["70: pass 'spiky' grew (28.0 ms)", "40: pass 'spiky' grew"])
    viewer.tab("Live")
    viewer.until(lambda: viewer.columns("hitches").get("x") == [40, 70])
    assert viewer.columns("hitches")["causes"] == ["pass 'spiky' grew (28.0 ms)"] * 2
    assert [each.evaluate("button => button.tabIndex") for each in hitch.all()] == [0, -1]
    hitch.first.press("ArrowDown")
    expect(hitch.last).to_be_focused()
    hitch.last.press("Enter")
    viewer.until(lambda: events(viewer).get("cost") == [1000, 29000])
    viewer.press("Next")
    viewer.until(lambda: events(viewer)["cost"] == [1000, 1000])


def test_bad_file_names_the_cause_and_leaves_what_was_open(viewer, tmp_path):
    good = capture_of(tmp_path / "good.gpulens", [RawFrame(0, (PassInfo("kept"),), [1, 2])])
    viewer.open_file(good)
    viewer.tab("Live")
    expect(viewer.pass_names).to_have_text(["kept"])
    cut = tmp_path / "cut.gpulens"
    cut.write_bytes(good.read_bytes()[:60])
    viewer.open_file(cut)
    expect(viewer.problem).to_contain_text("cut.gpulens")
    expect(viewer.pass_names).to_have_text(["kept"])


@pytest.mark.quick("Compare")
def test_two_captures_compare_and_the_baseline_lasts_through_a_reload(viewer, site_url, tmp_path):
    def run(name, grown_ms):
        passes, frames = (PassInfo("steady"), PassInfo("grown")), []
        for n in range(200):
            begin, noise = (n + 1) * 50 * MS, n * 7919 % 10_000
            middle = begin + MS + noise
            stamps = [begin, middle, middle, middle + grown_ms * MS + noise]
            frames.append(RawFrame(n, passes, stamps, n * 50))
        return capture_of(tmp_path / name, frames)

    viewer.open_file(run("a.gpulens", 2))
    expect(viewer.page.locator(".about")).to_contain_text("a.gpulens")
    viewer.tab("Compare")
    viewer.press("Pin as baseline")
    viewer.until(lambda: viewer.page.evaluate("sessionStorage.length"))
    viewer.open(f"{site_url}?viewer", NO_WEBGPU)
    viewer.open_file(run("b.gpulens", 3))
    viewer.tab("Compare")
    # The total, the frame period, and the two passes.
    expect(viewer.page.locator("td.verdict")).to_have_text(["slower", "same", "same", "slower"])
    expect(viewer.page.locator(".changes tr", has_text="grown")).to_contain_text("+49.9%")
    expect(viewer.page.locator(".changes")).to_contain_text("drift")
