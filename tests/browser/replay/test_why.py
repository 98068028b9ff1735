"""`why` names the fault that a page was given, and invents none."""

import json
from array import array

import pytest

from pyengine.capture.why import WHY, WhyOptions, WhyResult
from pyengine.frames.clock import STOCK_CHROME_STEP_NS
from pyengine.replay import study, timer
from tests.browser.probe.installed_apps import install_apps
from tests.browser.replay.conftest import INDEX

WIDTH, HEIGHT = 320, 192
QUARTER = WIDTH * HEIGHT // 4


def why(arm, scenario, seconds=1.5, size=f"{WIDTH}x{HEIGHT}"):
    page = arm(f"faults.{scenario}&size={size}&loop=paced")
    result = page.result(WhyResult, WHY, WhyOptions(seconds))
    page.goes_on()
    assert result.quality.verified
    assert (page.errors, page.page.evaluate("kit.errors")) == ([], [])
    return result


def named(result):
    return [(each.kind, each.pass_name, each.evidence.first) for each in result.findings]


def test_heavy_shader_is_a_fragment_finding(arm):
    result = why(arm, "fragment")
    assert named(result) == [("fragment", "one", 2)]
    (finding,) = result.findings
    assert (finding.draw, finding.evidence.coverage.pixels) == ("c", QUARTER)
    assert finding.saving_ms > 0.7 * result.gpu_ms
    assert "resolution" in [each.kind for each in result.trade_offs]


def test_heavy_shader_that_discards_and_writes_depth_keeps_its_pixels(arm):
    result = why(arm, "cutout")
    assert named(result) == [("fragment", "one", 2)]
    assert result.findings[0].evidence.coverage.pixels == QUARTER / 2


def test_dense_mesh_is_a_vertex_finding(arm):
    result = why(arm, "vertex")
    assert named(result) == [("vertex", "one", 2)]
    evidence = result.findings[0].evidence
    assert (evidence.triangles, evidence.coverage.pixels) == (80_000, QUARTER)


@pytest.mark.parametrize(("option", "pixels"), [("", QUARTER), ("&masked=1", QUARTER / 2)])
def test_dense_mesh_in_a_pass_with_no_colour_has_its_pixels_counted(arm, option, pixels):
    result = why(arm, f"shadow{option}", seconds=0.5)
    assert named(result) == [("vertex", "one", 0)]
    assert [reason for reason in result.untold if "within noise" not in reason] == []
    assert result.findings[0].evidence.coverage.pixels == pixels


def test_heavy_shader_is_found_on_a_stock_clock(arm, monkeypatch):
    def floored(code, data):
        return array(code, [stamp - stamp % STOCK_CHROME_STEP_NS for stamp in array(code, data)])

    monkeypatch.setattr(timer, "array", floored)
    monkeypatch.setattr(study, "_LONG_SPAN_STEPS", 200)
    result = why(arm, "fragment&rounds=100", seconds=3)
    assert result.quality.clock_step_ns == STOCK_CHROME_STEP_NS
    assert named(result) == [("fragment", "one", 2)]


def test_stack_of_blended_draws_is_overdraw(arm):
    result = why(arm, "overdraw")
    assert named(result) == [("overdraw", "one", 2)]
    evidence = result.findings[0].evidence
    assert (evidence.count, evidence.coverage.layers) == (60, 60)
    layers = array("H", result.findings[0].layers.counts())
    assert (layers[0], layers[WIDTH - 1], layers[-1], sum(layers)) == (60, 0, 0, 60 * QUARTER)


def test_pass_that_nothing_reads_is_unused(arm):
    result = why(arm, "offscreen")
    assert named(result) == [("unused", "two", None)]
    assert result.findings[0].evidence.unread == ("x",)


@pytest.mark.parametrize("reader", ["history", "late"])
def test_pass_that_a_later_frame_reads_is_not_unused(arm, reader):
    result = why(arm, f"offscreen&reader={reader}", seconds=0.5)
    assert "unused" not in [each.kind for each in (*result.findings, *result.trade_offs)]
    assert "resolution" in [each.kind for each in result.trade_offs]


def test_target_far_larger_than_the_canvas_is_a_resolution_finding(arm):
    result = why(arm, "offscreen&reader=history&scale=4&rounds=2", size="160x96")
    # With that many pixels, even this shader may be worth a smaller finding of its own.
    assert named(result)[0] == ("resolution", "two", None)


def test_multisampled_pass_is_timed_against_one_sample(arm):
    result = why(arm, "msaa", size="960x576")
    (saving,) = (each for each in (*result.findings, *result.trade_offs) if each.kind == "msaa")
    assert 0.1 * result.gpu_ms < saving.saving_ms < result.gpu_ms


@pytest.mark.parametrize(
    ("options", "kind"), [("dispatches=500", "dispatches"), ("workgroups=64&rounds=2000", "kernel")]
)
def test_many_tiny_dispatches_are_told_from_a_heavy_kernel(arm, options, kind):
    assert named(why(arm, f"compute&{options}", size="32x32")) == [(kind, "two", 0)]


@pytest.mark.parametrize("rounds", [2, 100])
def test_even_load_has_nothing_that_stands_out(arm, rounds):
    assert named(why(arm, f"none&rounds={rounds}")) == []


def test_heavy_material_and_dense_mesh_are_found_in_a_three_js_game(arm):
    apps = install_apps()
    page = arm(apps / "three-planted/index.html?rounds=2000", root=apps)
    result = page.result(WhyResult, WHY, WhyOptions(4))
    found = {(each.kind, each.evidence.triangles) for each in result.findings}
    assert found == {("fragment", 2), ("vertex", 39_600)}
    page.goes_on()


def test_command_prints_the_findings_and_the_report_shows_them_again(start_gpulens, tmp_path):
    target, output = f"{INDEX}?faults.fragment&size=320x192&loop=paced", tmp_path / "a.gpulens"
    process = start_gpulens("why", target, "--seconds", 1, "--json", "-o", output)
    out, err = process.communicate()
    assert process.returncode == 0, err
    result = json.loads(out)
    (finding,) = result["findings"]
    assert result["verified"] is True
    assert result["bound"] in ("gpu", "display", "unknown")
    assert (finding["pass"], finding["draw"], finding["kind"]) == ("one", "c", "fragment")
    assert 0 < finding["ci95_ms"][0] < finding["saving_ms"] < finding["ci95_ms"][1]
    report, _ = start_gpulens("report", output).communicate()
    assert "fragment, one / c" in report
    assert finding["advice"] in report


def test_busy_cpu_is_told_before_any_saving_on_the_gpu(start_gpulens):
    process = start_gpulens("why", f"{INDEX}?faults.busy&size=320x192", "--seconds", 0.5)
    out, err = process.communicate()
    assert out.startswith("CPU-bound"), err
    assert out.index("The CPU is the limit") < out.index("fragment, one / c")


def test_compare_names_the_draw_that_made_a_pass_slower(start_gpulens):
    sides = (f"{INDEX}?faults.fragment&size=160x96&loop=paced&rounds={n}" for n in (50, 800))
    process = start_gpulens("compare", *sides, "--why", "--seconds", 5, "--json")
    out, err = process.communicate()
    assert process.returncode == 0, err
    (cause,) = json.loads(out)["causes"]
    assert (cause["pass"], cause["name"]) == ("one", "c")
    assert cause["b_ms"] > 2 * cause["a_ms"]
