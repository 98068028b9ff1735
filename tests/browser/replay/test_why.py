"""`why` names the fault that a page was given, and invents none."""

import json
from array import array

import pytest

from pyengine.capture.why import WHY, WhyOptions, WhyResult
from pyengine.frames.clock import STOCK_CHROME_STEP_NS
from pyengine.replay import study, timer
from pyengine.replay.why import job, unused
from tests.browser.probe.installed_apps import install_apps
from tests.browser.ranking import ranked
from tests.browser.replay.conftest import INDEX, QUICK, printed
from webapp.present.why import advice

WIDTH, HEIGHT = 320, 192
QUARTER = WIDTH * HEIGHT // 4


@pytest.fixture(autouse=True)
def short_watch(monkeypatch):
    """For so many frames, however long they take."""
    for name, value in {
        "FEWEST_FRAMES": 35,
        "_ENOUGH_FRAMES": 35,
        "_LONGEST_WATCH_MS": 1e9,
        "_STALLED_MS": 60_000,
    }.items():
        monkeypatch.setattr(unused, name, value)


def why(arm, scenario, holds, seconds=0.4, size=f"{WIDTH}x{HEIGHT}"):
    page = arm(f"faults.{scenario}&size={size}&loop=paced", frames=1)

    def measure(seconds):
        result = page.result(WhyResult, WHY, WhyOptions(seconds))
        page.goes_on()
        assert result.quality.verified
        assert (page.errors, page.page.evaluate("kit.errors")) == ([], [])
        return result

    return ranked(measure, holds, seconds)


def only(*finding):
    return lambda result: named(result) == [finding]


def named(result):
    return [(each.kind, each.pass_name, each.evidence.first) for each in result.findings]


def savings(result, kind):
    return [each for each in (*result.findings, *result.trade_offs) if each.kind == kind]


def test_heavy_shader_is_a_fragment_finding(arm):
    def holds(result):
        return (
            named(result) == [("fragment", "one", 2)]
            and result.share(result.findings[0]) > 0.7
            and savings(result, "resolution")
        )

    (finding,) = why(arm, "fragment", holds).findings
    assert (finding.draw, finding.evidence.coverage.pixels) == ("c", QUARTER)


def test_heavy_shader_that_discards_and_writes_depth_keeps_its_pixels(arm):
    result = why(arm, "cutout", only("fragment", "one", 2))
    assert result.findings[0].evidence.coverage.pixels == QUARTER / 2


def test_dense_mesh_is_a_vertex_finding(arm):
    evidence = why(arm, "vertex", only("vertex", "one", 2)).findings[0].evidence
    assert (evidence.triangles, evidence.coverage.pixels) == (80_000, QUARTER)
    assert evidence.filling_ms is not None


@pytest.mark.parametrize(("option", "pixels"), [("", QUARTER), ("&masked=1", QUARTER / 2)])
def test_dense_mesh_in_a_pass_with_no_colour_has_its_pixels_counted(arm, option, pixels):
    result = why(arm, f"shadow&side=120{option}", only("vertex", "one", 0))
    assert [reason for reason in result.untold if "within noise" not in reason] == []
    assert result.findings[0].evidence.coverage.pixels == pixels


def test_heavy_shader_is_found_on_a_stock_clock(arm, monkeypatch):
    def floored(code, data):
        return array(code, [stamp - stamp % STOCK_CHROME_STEP_NS for stamp in array(code, data)])

    monkeypatch.setattr(timer, "array", floored)
    monkeypatch.setattr(study, "_LONG_SPAN_STEPS", 200)
    result = why(arm, "fragment&rounds=100", only("fragment", "one", 2), seconds=1.5)
    assert result.quality.clock_step_ns == STOCK_CHROME_STEP_NS


def test_stack_of_blended_draws_is_overdraw(arm):
    (finding,) = why(arm, "overdraw", only("overdraw", "one", 2)).findings
    assert (finding.evidence.count, finding.evidence.coverage.layers) == (60, 60)
    layers = array("H", finding.layers.counts())
    assert (layers[0], layers[WIDTH - 1], layers[-1], sum(layers)) == (60, 0, 0, 60 * QUARTER)


def test_pass_that_nothing_reads_is_unused(arm):
    result = why(arm, "offscreen&rounds=60", only("unused", "two", None))
    assert result.findings[0].evidence.unread == ("x",)


@pytest.mark.parametrize("reader", ["history", "late"])
def test_pass_that_a_later_frame_reads_is_not_unused(arm, reader):
    scenario = f"offscreen&rounds=60&reader={reader}"
    result = why(arm, scenario, lambda found: savings(found, "resolution"))
    assert savings(result, "unused") == []


@pytest.mark.parametrize(("reader", "unread"), [("none", [("x",)]), ("late", [])])
def test_kernel_is_unused_unless_a_later_one_takes_up_its_buffer(arm, reader, unread):
    def holds(result):
        unsure = [reason for reason in result.untold if reason.startswith("unused")]
        return ("kernel", "two", 0) in named(result) and not unsure

    result = why(arm, f"compute&workgroups=16&rounds=2000&reader={reader}", holds, size="32x32")
    assert [each.evidence.unread for each in savings(result, "unused")] == unread


def test_depth_that_nothing_reads_is_a_store_to_discard(arm, monkeypatch):
    # SwiftShader's stores are free, so the saving would be left out.
    monkeypatch.setattr(job._Inquiry, "matters", lambda _, finding: finding.kind == "unused")
    result = why(arm, "cutout&rounds=100", lambda found: savings(found, "unused"), QUICK)
    (store,) = savings(result, "unused")
    assert (store.pass_name, store.evidence.unread) == ("one", ("x",))
    assert store.evidence.store_only
    assert store.evidence.frames >= unused.FEWEST_FRAMES
    assert advice(store) == 'Set its store operation to "discard".'


def test_target_far_larger_than_the_canvas_is_a_resolution_finding(arm):
    def holds(result):
        # With that many pixels, even this shader may be worth a smaller finding of its own.
        return named(result)[:1] == [("resolution", "two", None)]

    result = why(arm, "offscreen&reader=history&scale=4&rounds=2", holds)
    assert result.findings[0].evidence.size == (1280, 768)


def test_four_samples_for_next_to_nothing_are_an_msaa_finding(arm):
    def holds(result):
        return only("msaa", "one", None)(result) and 0.5 <= result.share(result.findings[0]) < 1

    assert why(arm, "msaa", holds, size="3200x1920").findings[0].evidence.size == (3200, 1920)


@pytest.mark.parametrize(
    ("options", "kind", "count"),
    [("dispatches=500", "dispatches", 500), ("workgroups=16&rounds=2000", "kernel", 1)],
)
def test_many_tiny_dispatches_are_told_from_a_heavy_kernel(arm, options, kind, count):
    result = why(arm, f"compute&{options}", only(kind, "two", 0), size="32x32")
    assert result.findings[0].evidence.count == count


@pytest.mark.parametrize("rounds", [2, 50])
def test_even_load_has_nothing_that_stands_out(arm, rounds):
    assert why(arm, f"none&rounds={rounds}", lambda result: named(result) == [], 1).gpu_ms > 0


def test_heavy_material_and_dense_mesh_are_found_in_a_three_js_game(arm):
    def holds(result):
        found = {(each.kind, each.evidence.triangles) for each in result.findings}
        return found == {("fragment", 2), ("vertex", 39_600)}

    apps = install_apps()
    page = arm(apps / "three-planted/index.html?rounds=2000", root=apps)
    ranked(lambda seconds: page.result(WhyResult, WHY, WhyOptions(seconds)), holds, 2)
    page.goes_on()


def test_command_prints_the_findings_and_the_report_shows_them_again(start_gpulens, tmp_path):
    def measure(seconds):
        target = f"{INDEX}?faults.fragment&size=320x192&loop=paced"
        process = start_gpulens("why", target, "--seconds", seconds, "--json", "-o", "a.gpulens")
        return json.loads(printed(process))

    def holds(result):
        found = [(each["pass"], each["draw"], each["kind"]) for each in result["findings"]]
        return found == [("one", "c", "fragment")]

    result = ranked(measure, holds, 1)
    (finding,) = result["findings"]
    assert result["verified"] is True
    assert result["bound"] in ("gpu", "display", "unknown")
    assert 0 < finding["ci95_ms"][0] < finding["saving_ms"] < finding["ci95_ms"][1]
    report = printed(start_gpulens("report", tmp_path / "a.gpulens"))
    assert "fragment, one / c" in report
    assert finding["advice"] in report


def test_busy_cpu_is_told_before_any_saving_on_the_gpu(start_gpulens):
    target = f"{INDEX}?faults.busy&size=320x192"
    out = ranked(
        lambda seconds: printed(start_gpulens("why", target, "--seconds", seconds)),
        lambda out: out.startswith("CPU-bound") and "fragment, one / c" in out,
    )
    assert out.index("The CPU is the limit") < out.index("fragment, one / c")


def test_compare_names_the_draw_that_made_a_pass_slower(start_gpulens):
    def measure(seconds):
        sides = (f"{INDEX}?faults.fragment&size=160x96&loop=paced&rounds={n}" for n in (50, 800))
        process = start_gpulens("compare", *sides, "--why", "--seconds", seconds, "--json")
        return json.loads(printed(process))["causes"]

    (cause,) = ranked(
        measure, lambda found: [c["b_ms"] > 2 * c["a_ms"] for c in found] == [True], 3
    )
    assert (cause["pass"], cause["name"]) == ("one", "c")
