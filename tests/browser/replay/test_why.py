"""Each experiment of `why` runs on a page, counts what it should, and leaves the page unharmed.

Which of them stand out, and what they save, is tested in tests/unit/replay/simulated.
"""

import json
from array import array

import numpy as np
import pytest

from gpulens._cli.app import run
from pyengine.compare.verdicts import Change
from pyengine.measurements.why import suspects, unused
from pyengine.measurements.why.gpu_problems import advice
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WHY, WhyResult
from pyengine.replay import session
from tests.browser.probe.installed_apps import install_apps
from tests.browser.replay.conftest import INDEX, QUICK

WIDTH, HEIGHT = 64, 32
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


@pytest.fixture
def why(arm, choose_finding):
    """Gives the function that runs the job on a scenario, with one experiment as its finding."""

    def run_job(scenario, *finding):
        choose_finding(*finding)
        page = arm(f"faults.{scenario}&size={WIDTH}x{HEIGHT}&loop=paced", frames=1)
        result = page.result(WhyResult, WHY, WhyOptions(QUICK))
        page.goes_on()
        assert (len(result.findings), result.untold, result.quality.verified) == (1, (), True)
        assert result.gpu_ms > 0
        assert (page.errors, page.page.evaluate("kit.errors")) == ([], [])
        return result

    return run_job


def savings(result, kind):
    return [each for each in (*result.findings, *result.trade_offs) if each.kind == kind]


def test_shader_is_set_against_a_trivial_one_on_the_same_pixels(why):
    result = why("fragment&rounds=4", "fragment", "one", 2)
    assert (result.findings[0].draw, result.findings[0].evidence.coverage.pixels) == ("c", QUARTER)
    assert savings(result, "resolution")


def test_shader_that_discards_and_writes_depth_keeps_its_pixels_and_need_not_store_it(why):
    result = why("cutout&rounds=4", "fragment", "one", 2)
    assert result.findings[0].evidence.coverage.pixels == QUARTER / 2
    (store,) = savings(result, "unused")
    assert (store.pass_name, store.evidence.unread) == ("one", ("x",))
    assert store.evidence.store_only
    assert store.evidence.frames >= unused.FEWEST_FRAMES
    assert advice(store) == 'Set its store operation to "discard".'


def test_dense_mesh_is_set_against_a_coarse_one(why):
    evidence = why("vertex&side=32", "vertex", "one", 2).findings[0].evidence
    assert (evidence.triangles, evidence.coverage.pixels) == (2048, QUARTER)
    assert evidence.filling_ms is not None


@pytest.mark.parametrize(("option", "pixels"), [("", QUARTER), ("&masked=1", QUARTER / 2)])
def test_dense_mesh_in_a_pass_with_no_colour_has_its_pixels_counted(why, option, pixels):
    result = why(f"shadow&side=32{option}", "vertex", "one", 0)
    assert result.findings[0].evidence.coverage.pixels == pixels


def test_stack_of_blended_draws_has_its_layers_counted(why):
    (finding,) = why("overdraw", "overdraw", "one", 2).findings
    assert (finding.evidence.count, finding.evidence.coverage.layers) == (60, 60)
    layers = array("H", finding.layers.counts())
    assert (layers[0], layers[WIDTH - 1], layers[-1], sum(layers)) == (60, 0, 0, 60 * QUARTER)


def test_pass_that_nothing_reads_is_unused(why):
    assert why("offscreen", "unused", "two", None).findings[0].evidence.unread == ("x",)


@pytest.mark.parametrize("reader", ["history", "late"])
def test_large_target_that_a_later_frame_reads_is_halved_and_is_not_unused(why, reader):
    result = why(f"offscreen&scale=4&rounds=2&reader={reader}", "resolution", "two", None)
    assert result.findings[0].evidence.size == (4 * WIDTH, 4 * HEIGHT)
    assert savings(result, "unused") == []


@pytest.mark.parametrize(("reader", "unread"), [("none", [("x",)]), ("late", [])])
def test_kernel_is_unused_unless_a_later_one_takes_up_its_buffer(why, reader, unread):
    result = why(f"compute&reader={reader}", "kernel", "two", 0)
    assert result.findings[0].evidence.count == 1
    assert [each.evidence.unread for each in savings(result, "unused")] == unread


def test_four_samples_are_set_against_one(why):
    assert why("msaa", "msaa", "one", None).findings[0].evidence.size == (WIDTH, HEIGHT)


def test_many_dispatches_are_set_against_one(why):
    assert why("compute&dispatches=40", "dispatches", "two", 0).findings[0].evidence.count == 40


def test_material_and_mesh_of_a_three_js_game_get_their_experiments(
    arm, choose_finding, monkeypatch
):
    choose_finding(None, None, None)
    monkeypatch.setattr(suspects, "_MOST_SUSPECTS", None)
    # The statue may share the pipeline of the boxes, so each geometry has to go apart.
    monkeypatch.setattr(suspects, "_OUTLIER", 1e-9)
    apps = install_apps()
    page = arm(apps / "three-planted/index.html?boxes=4&rounds=4&size=64x36", root=apps)
    result = page.result(WhyResult, WHY, WhyOptions(QUICK))
    found = {(each.kind, each.evidence.triangles) for each in result.trade_offs}
    assert {("fragment", 2), ("vertex", 39_600)} <= found
    page.goes_on()


@pytest.mark.quick("why")
def test_command_prints_the_findings_and_the_report_shows_them_again(
    choose_finding, capsys, tmp_path
):
    choose_finding("fragment", "one", 2)
    target, capture = (
        f"{INDEX}?faults.fragment&size=320x192&loop=paced",
        str(tmp_path / "a.gpulens"),
    )
    assert run(["why", target, f"--seconds={QUICK}", "--json", "-o", capture]) == 0
    result = json.loads(capsys.readouterr().out)
    (finding,) = result["findings"]
    assert (finding["pass"], finding["draw"], finding["kind"]) == ("one", "c", "fragment")
    assert result["verified"] is True
    assert result["bound"] in ("gpu", "display", "unknown")
    assert finding["ci95_ms"][0] < finding["saving_ms"] < finding["ci95_ms"][1]
    assert run(["report", capture]) == 0
    report = capsys.readouterr().out
    assert "one / c: its fragment shader" in report
    assert finding["advice"] in report


def test_busy_cpu_is_told_before_any_saving_on_the_gpu(choose_finding, capsys):
    choose_finding("fragment", "one", 2)
    assert run(["why", f"{INDEX}?faults.busy&size=16x16", f"--seconds={QUICK}"]) == 0
    out = capsys.readouterr().out
    assert out.startswith("Limited by JavaScript")
    assert out.index(" a frame.") < out.index("one / c: its fragment shader")


def test_compare_names_the_draw_that_got_a_thousand_times_the_work(monkeypatch, capsys):
    # The live verdict takes many rounds on a busy machine, and has tests of its own.
    monkeypatch.setattr(Change, "leans_slower", True)
    monkeypatch.setattr(session, "_SOFTWARE_SECONDS", 2)
    sides = (f"{INDEX}?faults.fragment&size=160x96&loop=paced&rounds={n}" for n in (2, 2000))
    assert run(["compare", *sides, "--why", "--seconds=1", "--json"]) == 0
    cause, *_ = json.loads(capsys.readouterr().out)["causes"]
    assert (cause["pass"], cause["name"]) == ("one", "c")
    assert cause["b_ms"] > 2 * cause["a_ms"]


def test_picture_has_the_pixels_of_a_finding_and_of_an_object_that_is_asked_for_by_name(
    arm, choose_finding
):
    choose_finding("fragment", "one", 2)
    page = arm(f"faults.fragment&rounds=4&size={WIDTH}x{HEIGHT}&loop=paced", frames=1)
    options = WhyOptions(QUICK, picture_side=WIDTH, objects=("a", "not drawn"))
    picture = page.result(WhyResult, WHY, options).picture
    page.goes_on()
    assert list(picture.objects) == ["c", "a"]
    assert len(set(picture.whole.rgb())) > 1
    for name, row in (("c", 0), ("a", 1)):
        wanted = np.zeros((2, HEIGHT // 2, 2, WIDTH // 2), np.uint8)
        wanted[row, :, 0] = 1
        assert picture.objects[name].flags() == wanted.tobytes()
