import numpy as np
import pytest

from gpulens._output.terminal import show
from pyengine.compare.captures import compare_recordings
from pyengine.compare.gate import Gate
from pyengine.present.report import of_main_stream
from tests.unit.analysis.synthetic import STOCK_STEP, correlated, frames_costing, record, summary_of

SHADOWS_MS = [1.75, 1.04, 0.031, 0.014, 0.011, 0.01, 0.011, 0.014, 0.026, 0.062]
CLOCKS = pytest.mark.parametrize("step_ns", [32, STOCK_STEP])


def costs_at(slowness, seed=0, noise=0.005):
    rng = np.random.default_rng(seed)
    return np.outer(slowness, SHADOWS_MS) * (1 + noise * rng.standard_normal((len(slowness), 10)))


def ramp(before, during, after, ratio):
    return np.concatenate([np.ones(before), np.linspace(1, ratio, during), np.full(after, ratio)])


@CLOCKS
@pytest.mark.parametrize("ratio", [1.3, 1 / 1.3])
@pytest.mark.parametrize("during", [200, 3000])
def test_slow_ramp_is_marked_and_kept_out_of_the_figures(step_ns, ratio, during):
    frames = frames_costing(costs_at(ramp(300, during, 1000, ratio)), step_ns=step_ns)
    summary = summary_of(frames, longest=True)
    (drift,) = summary.speed_changes
    assert drift.since_row == pytest.approx(300, abs=20 + during / 8)
    assert drift.row == pytest.approx(300 + during, abs=20 + during / 8)
    assert drift.ratio == pytest.approx(ratio, rel=0.06)
    assert summary.headline.total.mean_ms == pytest.approx(ratio * sum(SHADOWS_MS), rel=0.005)
    assert summary.headline_note.endswith("because the GPU's speed likely drifted.")


@CLOCKS
def test_staircase_that_fills_the_live_window_leaves_its_last_steps(step_ns):
    """As an H100 does under light load, with the compositor's interruptions early on."""
    stairs = np.repeat(np.linspace(1, 1.3, 12), [14, 12, 12, 12, 12, 12, 22, 12, 24, 24, 60, 24])
    costs = costs_at(stairs)
    costs[5:70:4, 1] += 0.8
    summary = summary_of(frames_costing(costs, step_ns=step_ns))
    (drift,) = summary.speed_changes
    assert drift.since_row == 0 and summary.headline.first_frame == drift.frame >= 160
    assert summary.headline.total.mean_ms == pytest.approx(1.28 * sum(SHADOWS_MS), rel=0.015)


@CLOCKS
@pytest.mark.parametrize("growing", [[0], [0, 1]])
def test_a_view_that_slowly_fills_is_no_drift(step_ns, growing):
    costs = costs_at(np.ones(600))
    costs[:, growing] *= ramp(100, 400, 100, 1.6)[:, None]
    assert summary_of(frames_costing(costs, step_ns=step_ns)).speed_changes == []


@CLOCKS
@pytest.mark.parametrize("seed", range(10))
def test_a_busy_machine_is_no_drift(step_ns, seed):
    load = np.exp(0.1 * correlated(np.random.default_rng(seed), (2000, 1), 0.9)).ravel()
    assert not summary_of(frames_costing(costs_at(load, seed, 0.05), step_ns=step_ns)).drifts


def test_report_gives_a_drift_no_interval(capsys):
    recorder = record(frames_costing(costs_at(ramp(200, 200, 400, 1.3)), step_ns=32))
    show(of_main_stream(recorder))
    (row,) = [line for line in capsys.readouterr().out.splitlines() if "likely drift of" in line]
    assert "times slower" in row and row.count(" to ") == 1


def test_drift_in_a_capture_fails_no_gate():
    steady = record(frames_costing(costs_at(np.ones(600)), step_ns=32))
    drifting = record(frames_costing(costs_at(ramp(50, 200, 400, 1.3)), step_ns=32))
    comparison = compare_recordings(steady, drifting, threshold_pct=5)
    assert comparison.gate is Gate.UNDECIDED
