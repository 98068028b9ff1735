"""The default gate on what a user feels: the frame period, a run's wall time and CPU time."""

import json

import numpy as np
import pytest

import gpulens
from gpulens._cli.app import run
from pyengine.capture.file import save_capture
from pyengine.compare.freezes import find_freezes
from pyengine.compare.gate import CPU, DEFAULT_GATE, FRAME, RUN, Gate
from pyengine.compare.long_rounds import LongRounds
from tests.unit.analysis.synthetic import frames_costing, layout, record
from tests.unit.analysis.test_runs import model

REFRESH_MS = 1000 / 60


def page(rng, frames, cpu_ms=2.0, outside_ms=0.0, freeze_ms=0.0, every=60, in_callback=False):
    """Each frame's CPU time and period, on a display of 60 Hz."""
    freezes = freeze_ms * ((np.arange(frames) + rng.integers(every)) % every == 0)
    cpu = cpu_ms * rng.lognormal(0, 0.05, frames) + freezes * in_callback
    busy = cpu + outside_ms + freezes * (not in_callback)
    return {CPU: cpu, FRAME: np.maximum(REFRESH_MS, busy) + rng.normal(0, 0.1, frames)}


def played(turn_a, turn_b, gate_on=DEFAULT_GATE, threshold_pct=5):
    """A minute has room for 22 long rounds."""
    rounds = LongRounds(threshold_pct, gate_on)
    any(rounds.add(turn_a(), turn_b()) for _ in range(22))
    return rounds.result()


@pytest.fixture
def saved(tmp_path):
    def save(name, gpu_ms=1.0, **changes):
        rng = np.random.default_rng(list(name.encode()))
        times = page(rng, 300, **changes)
        frames = frames_costing(rng.normal(1, 0.01, (300, 2)) * [gpu_ms, 1], layout("lit", "post"))
        starts = np.cumsum(times[FRAME]) - times[FRAME]
        for raw, start_ms, cpu_ms in zip(frames, starts.tolist(), times[CPU].tolist(), strict=True):
            raw.cpu_start_ms, raw.cpu_encode_ms = start_ms, cpu_ms
        save_capture(record(frames).capture(), tmp_path / f"{name}.gpulens")
        return str(tmp_path / f"{name}.gpulens")

    return save


MORE_JAVASCRIPT = {
    "45 ms in the callback": {"cpu_ms": 47},
    "3 ms in the callback, within the display's pace": {"cpu_ms": 5},
    "45 ms in another task": {"outside_ms": 45},
    "a freeze each second in the callback": {"freeze_ms": 100, "in_callback": True},
    "a freeze each second in a timer": {"freeze_ms": 100},
    "a freeze that is as long as a pause": {"freeze_ms": 600, "every": 90},
}


@pytest.mark.parametrize("changes", MORE_JAVASCRIPT.values(), ids=MORE_JAVASCRIPT)
def test_live_page_with_more_javascript_fails_the_default_gate(changes):
    rng = np.random.default_rng(0)
    for _ in range(10):
        result = played(lambda: page(rng, 70), lambda: page(rng, 70, **changes))
        assert result.gate is Gate.FAIL


@pytest.mark.parametrize("changes", MORE_JAVASCRIPT.values(), ids=MORE_JAVASCRIPT)
def test_capture_with_more_javascript_fails_the_default_gate(saved, capsys, changes):
    a, b = saved("a"), saved("b", **changes)
    assert run(["compare", a, b, "--fail-above", "5%", "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert result["total"]["gate"] == "pass"
    assert "frame" not in result["slower_ungated"]
    assert gpulens.compare(a, b, fail_above="5%").gate == "fail"
    assert gpulens.compare(b, a, fail_above="5%").gate == "pass"
    assert gpulens.compare(a, b, gate="passes,total").gate == "pass"


def test_freezes_are_counted_and_are_in_the_frame_period(saved, capsys):
    a, b = saved("a"), saved("b", freeze_ms=600)
    result = gpulens.compare(a, b, fail_above="5%")
    assert [(each.name, each.count) for each in result.freezes] == [("frame", 5)]
    assert result.frame.b_ms == pytest.approx(REFRESH_MS + (602 - REFRESH_MS) / 60, rel=0.01)
    run(["compare", a, b, "--fail-above", "5%"])
    last = capsys.readouterr().out.splitlines()[-1]
    assert last.startswith("FAIL") and "B froze 5 times for about 602 ms" in last


def test_freezes_that_cost_less_than_the_threshold_pass_and_are_named(saved, capsys):
    assert run(["compare", saved("a"), saved("b", freeze_ms=100), "--fail-above", "30%"]) == 0
    assert "B froze 5 times for about 102 ms, which did not gate." in capsys.readouterr().out


def test_freeze_in_one_turn_of_four_is_not_lost_to_early_stopping():
    rng = np.random.default_rng(1)
    freezes = iter([0, 0, 0, 500] * 6)
    result = played(lambda: page(rng, 70), lambda: page(rng, 70, 2, 0, next(freezes), every=70))
    assert result.gate is Gate.FAIL


def test_five_noisy_rounds_do_not_let_seven_times_the_cpu_time_pass():
    rng = np.random.default_rng(5)
    for _ in range(30):
        cpu_ms = 7.5 * rng.lognormal(0, 0.7, (5, 2)) + [0, 45]
        rounds = LongRounds(5, turns=[(page(rng, 9, a), page(rng, 9, b)) for a, b in cpu_ms])
        assert rounds.result().gate is Gate.FAIL or rounds.near_failing


def test_model_whose_runs_wait_longer_fails_the_default_gate(tmp_path):
    for name, wait_ms in (("a", 8), ("b", 53)):
        save_capture(model(30, wait_ms=wait_ms).recorder.capture(), tmp_path / f"{name}.gpulens")
    result = gpulens.compare(tmp_path / "a.gpulens", tmp_path / "b.gpulens", fail_above="5%")
    assert (result.gate, result.run.verdict, result.total.verdict) == ("fail", "slower", "same")


@pytest.mark.parametrize(("a_ms", "b_ms"), [(0.1, 0.3), (2.5, 3.1), (5.6, 6.5), (30, 33)])
def test_cpu_time_that_differs_as_two_loads_do_passes_unless_it_is_named(a_ms, b_ms):
    rng = np.random.default_rng(2)
    turns = lambda: page(rng, 70, a_ms), lambda: page(rng, 70, b_ms)
    assert played(*turns, threshold_pct=1).gate is Gate.PASS
    assert played(*turns, gate_on=[CPU], threshold_pct=1).gate is Gate.FAIL


def test_page_against_itself_on_a_busy_machine_is_never_undecided_and_seldom_fails():
    rng = np.random.default_rng(3)

    def turn():
        stalls = 10 * rng.pareto(1.2, 60) * (rng.random(60) < 0.1 * rng.random())
        speed = rng.lognormal(0, 0.3)
        return {name: times * speed + stalls for name, times in page(rng, 60).items()}

    gates = [played(turn, turn).gate for _ in range(200)]
    assert Gate.UNDECIDED not in gates and gates.count(Gate.FAIL) <= 2


@pytest.mark.parametrize(("turns_a", "turns_b"), [(5, 5), (22, 22), (3, 30)])
def test_stalls_that_fall_on_both_sides_alike_are_seldom_called_freezes(turns_a, turns_b):
    rng = np.random.default_rng(4)

    def side(turns):
        return list(REFRESH_MS + rng.pareto(1, (turns, 60)))

    assert sum(bool(find_freezes(RUN, side(turns_a), side(turns_b))) for _ in range(500)) <= 5


@pytest.mark.parametrize("gate", ["draws", "cpu", "frame", "slowdown"])
def test_narrow_gate_names_the_pass_that_got_slower_and_did_not_gate(saved, capsys, tmp_path, gate):
    a, b, report = saved("a"), saved("b", gpu_ms=3.05), tmp_path / "report.html"
    said = "Slower, but did not gate: "
    command = ["compare", a, b, "--gate", gate, "--fail-above", "10%"]
    for options in ([], ["--markdown"], ["-o", str(report)]):
        assert run([*command, *options]) == 0
        last = capsys.readouterr().out.splitlines()[-1]
        assert "PASS" in last and "lit +20" in last.partition(said)[2] and "post" not in last
    assert said in report.read_text(encoding="utf-8")
    assert set(gpulens.compare(a, b, gate=gate).slower_ungated) == {"lit", "total"}


def test_gate_on_gpu_time_names_the_javascript_that_did_not_gate(saved, capsys):
    assert run(["compare", saved("a"), saved("b", cpu_ms=47), "--gate", "total"]) == 0
    ungated = capsys.readouterr().out.splitlines()[-1].partition("did not gate:")[2]
    assert "CPU time +2," in ungated and "the frame period +18" in ungated


def test_gate_with_nothing_slower_adds_nothing(saved, capsys):
    assert run(["compare", saved("a"), saved("b"), "--gate", "draws"]) == 0
    assert "did not gate" not in capsys.readouterr().out
