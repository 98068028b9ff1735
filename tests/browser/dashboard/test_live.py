"""One visit to the dashboard, since starting it is slow. Each test sets up the state it needs."""

import io
import re
from urllib.parse import urlsplit

import pytest
from PIL import Image, ImageStat
from playwright.sync_api import expect

from pyengine.protocol import SetPaused
from pyengine.scenes import SCENE_NAMES
from tests.browser.dashboard.driver import dashboard
from tests.browser.dashboard.endurance import census, cycle, visit_tabs

CALIBRATION = ["work-1", "work-2", "work-4", "hot-corner", "draws"]
DURATION = re.compile(r"^[\d,.]+ (ms|µs)$")


@pytest.fixture(scope="module")
def visit(browser, site_url):
    with dashboard(browser) as driver:
        driver.open(f"{site_url}?scene=calibration")
        expect(driver.card("CPU encode")).to_have_text(DURATION)
        driver.before_timing = {
            "requests": list(driver.requests),
            "imported": driver.ask("engine", "is_imported", "pyengine.timing"),
            "query sets": driver.in_engine("tamper.made"),
            "total": driver.card("GPU total").text_content(),
            "status": driver.status.text_content(),
        }
        yield driver


@pytest.fixture
def lens(visit, site_url):
    yield visit
    complaints, visit.complaints[:] = visit.complaints[:], []
    assert complaints == []
    assert visit.in_engine("tamper.errors.splice(0)") == []
    origins = {urlsplit(url).netloc for url in visit.requests if url.startswith("http")}
    assert origins == {urlsplit(site_url).netloc}


def run_calibration(lens):
    """From an empty history, with timing on."""
    lens.ask("engine", "run_demo", "calibration")
    start = lens.frame_number()
    lens.set_timing(True)
    lens.charted(3, after=start)
    return start


def test_nothing_of_timing_exists_until_the_switch_is_first_used(lens):
    before = lens.before_timing
    assert any(url.endswith(".wasm") for url in before["requests"])
    assert [url for url in before["requests"] if "timing" in url] == []
    # The page's two scripts and each worker.
    assert sum(url.endswith("manifest.json") for url in before["requests"]) == 4
    assert (before["imported"], before["query sets"], before["total"]) == (False, 0, "\N{EN DASH}")
    assert "Timing off" in before["status"]
    lens.set_timing(True)
    assert len([url for url in lens.requests if "timing" in url]) == 1
    assert lens.in_engine("typeof GPUCommandEncoder.prototype.writeTimestamp") == "undefined"


def test_passes_reach_the_chart_and_the_table_and_survive_off_and_on(lens):
    start = run_calibration(lens)
    lens.charted(30, after=start)
    expect(lens.pass_names).to_have_text(CALIBRATION)
    for title in ("GPU total", "GPU frame interval", "CPU encode"):
        expect(lens.card(title)).to_have_text(DURATION)
    expect(lens.status).to_contain_text(re.compile(r"swiftshader software.*Clock step \d+ ns"))
    stack = lens.columns("stack")
    assert min(stack["cost0"]) < min(stack["cost2"])
    assert stack["top4"] == pytest.approx(stack["total"], rel=1e-5)
    assert lens.ask("engine", "gpu_frame_time_ms") > 0

    lens.set_timing(False)
    expect(lens.card("GPU total")).to_have_text("\N{EN DASH}")
    expect(lens.card("Frame rate")).to_contain_text("fps")
    expect(lens.pass_names).to_have_text(CALIBRATION)
    stopped_at = lens.frame_number()
    lens.set_timing(True)
    lens.charted(3, after=stopped_at)
    assert lens.in_engine("tamper.made") == 1


def test_every_scene_draws_and_is_charted(lens):
    lens.set_timing(True)
    for scene in SCENE_NAMES:
        lens.choose_scene(scene)
        lens.until(lambda scene=scene: lens.ask("engine", "scene_name") == scene)
        lens.charted_from_now(2)
        expect(lens.pass_names).to_have_text(lens.ask("engine", "pass_names"))
        picture = Image.open(io.BytesIO(lens.page.locator("#picture").screenshot())).convert("L")
        assert ImageStat.Stat(picture).stddev[0] > 8, scene


@pytest.mark.parametrize("scene", SCENE_NAMES)
def test_precompiling_covers_every_pipeline_of_a_demo_and_leaves_nothing(lens, scene):
    alive = "tamper.alive.get(tamper.devices.at(-1)).size"
    lens.send(SetPaused(True))
    before = lens.in_engine(f"tamper.pipelines.length = 0, {alive}")
    lens.ask("engine", "precompile", scene)
    ahead = lens.in_engine("tamper.pipelines.splice(0)")
    assert lens.in_engine(alive) == before
    lens.ask("engine", "run_demo", scene)
    loaded = lens.in_engine("tamper.pipelines.splice(0)")
    assert len(loaded) >= 3
    assert ahead == [[f"{call}Async", label] for call, label in loaded]


def test_a_redraw_that_adds_many_models_walks_the_document_once(lens):
    assert lens.ask("dashboard", "add_spans", 5, 7) == 1
    lens.until(lambda: lens.model("added 4", "location") == 7)
    lens.ask("dashboard", "remove_spans")
    lens.until(lambda: lens.model("added 4", "location") is None)


def test_bokeh_and_panel_are_whole_after_their_lean_import(lens):
    assert lens.ask("dashboard", "use_what_the_lean_import_left_out") == "a b True True"


def test_keyboard_works_the_switch_a_control_pause_and_step(lens):
    run_calibration(lens)
    keyboard = lens.page.keyboard
    expect(lens.page.locator(".scene option:checked")).to_have_text("Calibration")
    expect(lens.pass_names).to_have_text(CALIBRATION)
    lens.page.locator(".scene select").focus()
    keyboard.press("Tab")
    keyboard.press("Space")
    expect(lens.status).to_contain_text("Timing off")
    expect(lens.page.locator(".timing:focus-within")).to_have_count(1)
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(lens.status).to_contain_text("paused")
    # Bokeh makes the button anew for its new label, and the focus follows a frame later.
    expect(lens.page.get_by_role("button", name="Resume")).to_be_focused()
    paused_at = lens.frame_number()
    keyboard.press("Tab")
    keyboard.press("Enter")
    lens.until(lambda: lens.frame_number() > paused_at)
    lens.page.wait_for_timeout(300)
    assert lens.frame_number() == paused_at + 1
    lens.page.locator(".bk-tab", has_text="Frame").press("Enter")
    expect(lens.page.get_by_role("button", name="Previous")).to_be_visible()
    lens.page.locator(".bk-tab", has_text="Live").press("Enter")
    lens.page.get_by_role("slider").first.press("ArrowRight")
    lens.until(lambda: lens.ask("engine", "control_value", "extra") > 0)


def test_pinned_baseline_shows_the_change_after_a_control_moves(lens):
    lens.charted(20, after=run_calibration(lens))
    # Too few frames follow the pin for a busy machine to pass for a change of the GPU's speed.
    lens.press("Pause")
    expect(lens.status).to_contain_text("paused")
    lens.tab("Compare")
    lens.press("Pin as baseline")
    expect(lens.page.get_by_text("Baseline (A)")).to_contain_text("extra=0")
    lens.page.get_by_role("slider").first.press("End")
    expect(lens.page.get_by_text("Baseline (A)")).to_contain_text("extra=100")
    for _ in range(12):
        drawn = lens.frame_number()
        lens.press("Step")
        lens.until(lambda drawn=drawn: lens.frame_number() > drawn)
    row = lens.page.locator(".changes tr", has_text="work-2")
    expect(row).to_contain_text(re.compile(r"\+[\d.]+%[-+][\d.]+% to "))
    lens.press("Clear")
    lens.press("Resume")
    lens.tab("Live")


def test_canvas_follows_the_window_and_the_pixel_ratio(lens):
    lens.page.set_viewport_size({"width": 1400, "height": 800})
    expect(lens.status).to_contain_text("Canvas 396 \N{MULTIPLICATION SIGN} 297")
    session = lens.page.context.new_cdp_session(lens.page)
    metrics = {"width": 1280, "height": 720, "deviceScaleFactor": 2, "mobile": False}
    session.send("Emulation.setDeviceMetricsOverride", metrics)
    expect(lens.status).to_contain_text("Canvas 720 \N{MULTIPLICATION SIGN} 540")
    session.send("Emulation.setDeviceMetricsOverride", {**metrics, "deviceScaleFactor": 1})
    lens.page.set_viewport_size({"width": 1280, "height": 720})
    expect(lens.status).to_contain_text("Canvas 360")


def test_floored_clock_is_detected_and_a_short_pass_gets_a_mean_with_an_interval(lens):
    lens.in_engine("tamper.floor = true")
    lens.ask("engine", "run_empty_passes", "<b>empty</b>")
    lens.set_timing(True)
    lens.charted_from_now(60)
    expect(lens.status).to_contain_text("Clock step 65.5 µs")
    expect(lens.status).to_contain_text("Lost samples 0")
    expect(lens.pass_names).to_have_text(["<b>empty</b>"])
    row = lens.page.locator(".passes tbody tr")
    expect(row).to_contain_text("below the clock step")
    expect(row).to_contain_text(re.compile(r" to (?!0 µs)[\d.]+ (µs|ms)"))
    assert 0 in lens.columns("stack")["cost0"]
    lens.in_engine("tamper.floor = false")


def test_200_passes_are_all_listed_and_a_blocked_page_skips_redraws_not_samples(lens):
    lens.set_timing(True)
    lens.ask("engine", "run_empty_passes", *(f"pass {n}" for n in range(200)))
    expect(lens.pass_names).to_have_count(200)
    lens.page.evaluate("for (const end = Date.now() + 1000; Date.now() < end; );")
    lens.charted_from_now(2)
    frames = lens.columns("stack")["frame"]
    assert frames == list(range(int(frames[0]), int(frames[-1]) + 1))


def test_rough_use_leaves_no_gpu_object_proxy_or_bokeh_model_behind(lens):
    counts = []
    for _ in range(2):
        cycle(lens, 3, lose_device=False)
        cycle(lens, 4, lose_device=True)
        lens.press("Dismiss")
        visit_tabs(lens, replay=False)
        counts.append(census(lens))
    first, second = counts
    assert second["GPU objects"] == first["GPU objects"]
    assert second["Bokeh models"] == first["Bokeh models"]
    assert second["engine proxies"] <= first["engine proxies"] + 40
    lens.page.set_viewport_size({"width": 1280, "height": 720})


def test_exception_in_the_scene_is_shown_and_choosing_a_scene_goes_on(lens):
    run_calibration(lens)
    lens.ask("engine", "break_scene")
    expect(lens.problem).to_contain_text("ZeroDivisionError")
    expect(lens.problem).to_contain_text("choose a scene")
    lens.choose_scene("raymarch")
    expect(lens.problem).to_have_count(0)
    lens.charted_from_now(2)


def test_device_loss_restarts_the_scene_and_keeps_the_history(lens):
    start = run_calibration(lens)
    kept = lens.charted(5, after=start)[-1]
    lens.in_engine("tamper.devices.at(-1).destroy()")
    expect(lens.problem).to_contain_text("history is kept")
    lens.charted_from_now(3)
    assert kept in lens.columns("stack")["frame"]
    lens.press("Dismiss")
    expect(lens.problem).to_have_count(0)


@pytest.mark.parametrize(
    ("fault", "state", "words"),
    [("querySets", "failed", "could not be created"), ("timestamps", "unsupported", "only CPU")],
)
def test_without_queries_the_scene_draws_and_the_page_says_why(lens, fault, state, words):
    run_calibration(lens)
    lens.in_engine(f"tamper.{fault} = false; tamper.devices.at(-1).destroy()")
    expect(lens.status).to_contain_text(f"Timing {state}")
    lens.press("Dismiss")
    expect(lens.problem).to_contain_text(words)
    drawn = lens.frame_number()
    lens.until(lambda: lens.frame_number() > drawn + 5)
    expect(lens.card("CPU encode")).to_have_text(DURATION)
    expect(lens.card("GPU total")).to_have_text("\N{EN DASH}")
    lens.in_engine(f"tamper.{fault} = true; tamper.devices.at(-1).destroy()")
    expect(lens.status).to_contain_text("Timing off")
    lens.press("Dismiss")
