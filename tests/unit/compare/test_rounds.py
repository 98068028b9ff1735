"""Seeded simulations of interleaved rounds, in which the true change is known."""

import math

import numpy as np
import pytest

from pyengine.capture.model import LostReason
from pyengine.compare.gate import Gate
from pyengine.compare.rounds import Rounds, Turn
from pyengine.compare.time_sums import TimeSum, sum_each_series
from pyengine.compare.verdicts import Verdict
from tests.unit.analysis.synthetic import STOCK_STEP, correlated, frame, record

FRAMES = 6
ROUNDS = 60
COSTS = np.array([0.5, 1.0, 2.0, 4.0])


def simulate(rng, trouble, costs=COSTS, factors=1.0, noise=0.1):
    """Each round's two turns. Which side goes first is drawn anew in every round."""
    shape = (ROUNDS * 2 * FRAMES, len(costs))
    times = costs * np.exp(noise * rng.standard_normal(shape))
    if "drift" in trouble:
        times *= np.linspace(1, 2, len(times))[:, None]
    if "speed step" in trouble:
        times[rng.integers(12 * 2 * FRAMES) :] *= 5
    if "outliers" in trouble:
        times *= np.where(rng.random(shape) < 0.002, 30, 1)
    if "interrupted" in trouble:
        times = costs * (times / costs) ** 0.02 + 0.35 * (rng.random(shape) < 0.1)
    if "correlated" in trouble:
        times *= np.exp(0.2 * correlated(rng, (len(times), 1), 0.9))
    times = times.reshape(ROUNDS, 2, FRAMES, -1)
    swapped = rng.random(ROUNDS) < 0.5
    times[swapped] = times[swapped, ::-1]
    if "own wander" in trouble:
        times *= np.exp(0.05 * correlated(rng, (ROUNDS, 2, 1, len(costs)), 0.5))
    times[:, 1] *= factors
    if "floored" in trouble:
        step = STOCK_STEP / 1e6
        edges = np.floor(times.cumsum(axis=3) / step + rng.random((ROUNDS, 2, FRAMES, 1)))
        times = np.diff(edges, axis=3, prepend=0) * step
    return turns_of(times, setting(trouble)[1])


def turns_of(times, step_ns):
    """From times by round, side, frame and pass."""
    times = np.concatenate([times, times.sum(axis=3, keepdims=True)], axis=3).swapaxes(2, 3)
    rounds, _, width, frames = times.shape
    series = np.arange(times.size) // frames
    time_sums = iter(sum_each_series(series, times.ravel(), times.size // frames, step_ns / 1e6))

    def next_turn():
        return Turn({f"p{index}": next(time_sums) for index in range(width - 1)}, next(time_sums))

    return [(next_turn(), next_turn()) for _ in range(rounds)]


def turn_of(total, **passes):
    return Turn({name: TimeSum(*time_sum) for name, time_sum in passes.items()}, TimeSum(*total))


def run(turns, threshold_pct=5, step_ns=1, gating=True):
    rounds = Rounds(threshold_pct, gating, step_ns)
    any(rounds.add(a, b) for a, b in turns)
    return rounds.result(), len(rounds.turns)


TROUBLES = ["none", "drift", "speed step", "outliers", "correlated", "own wander", "floored"]
TROUBLES += ["floored, speed step, drift, correlated", "interrupted"]


def setting(trouble):
    """On the floored clock, two passes are shorter than its step."""
    floored = "floored" in trouble
    return (np.array([0.008, 0.03, 0.1, 0.6]), STOCK_STEP) if floored else (COSTS, 1)


@pytest.mark.parametrize("trouble", TROUBLES)
def test_intervals_cover_the_truth_about_95_in_100_when_the_run_stops_by_itself(trouble):
    rng = np.random.default_rng(0)
    costs, step_ns = setting(trouble)
    truths = np.array([0, 12, -20, 0])
    covered = []
    for _ in range(150):
        comparison, _ = run(simulate(rng, trouble, costs, 1 + truths / 100), 5, step_ns)
        bounds = np.array([change.ci95_pct for change in comparison.passes])
        covered += list((bounds[:, 0] <= truths) & (truths <= bounds[:, 1]))
    # Pairing cannot cancel a wander that only one side has, and a short run underestimates it.
    assert (0.9 if trouble == "own wander" else 0.92) <= np.mean(covered) <= 0.98


def test_false_alarms_stay_under_1_in_100_over_many_passes_and_looks():
    rng = np.random.default_rng(1)
    alarms = 0
    for trouble in TROUBLES * 40:
        costs, step_ns = setting(trouble)
        # With a threshold of 0, every look is taken and any slowing at all is an alarm.
        comparison, _ = run(simulate(rng, trouble, np.tile(costs, 3)), 0, step_ns)
        alarms += comparison.gate is Gate.FAIL
    assert alarms <= 3


def test_change_at_the_threshold_passes_or_fails_at_most_5_times_in_100():
    rng = np.random.default_rng(2)
    gates = [run(simulate(rng, "none", COSTS[1:2], 1.05))[0].gate for _ in range(200)]
    assert gates.count(Gate.PASS) <= 10 and gates.count(Gate.FAIL) <= 10


@pytest.mark.parametrize("trouble", ["none", "speed step", "outliers"])
def test_clear_cases_stop_early_and_name_only_the_pass_that_changed(trouble):
    rng = np.random.default_rng(3)
    same, rounds_same = run(simulate(rng, trouble), 10)
    slower, rounds_slower = run(simulate(rng, trouble, factors=[1.3, 1, 1, 1]), 10)
    assert (same.gate, slower.gate) == (Gate.PASS, Gate.FAIL)
    assert [change.name for change in slower.passes if change.verdict is Verdict.SLOWER] == ["p0"]
    assert max(rounds_same, rounds_slower) < ROUNDS


def test_slow_frames_that_keep_falling_on_one_side_are_not_trimmed_away():
    usual, spiky = (turn_of((ms, 10), p=(ms, 10)) for ms in (10, 40))
    rounds = Rounds(5, turns=[(usual, usual if n % 6 else spiky) for n in range(90)])
    assert rounds.result().total.change_pct == pytest.approx(50)


def test_compositor_that_interrupts_a_fifth_of_the_frames_does_not_hide_three_percent():
    rng = np.random.default_rng(6)
    times = 0.57 * rng.normal(1, 0.002, (ROUNDS, 2, 10, 1))
    times[:, 1] *= 1.03
    times += 0.35 * (rng.random(times.shape) < 0.2)
    comparison, rounds = run(turns_of(times, 1), 1)
    assert (comparison.gate, rounds) == (Gate.FAIL, 12)
    assert comparison.total.change_pct == pytest.approx(3, abs=0.2)


def test_every_fourth_frame_that_became_slow_is_a_change_and_no_interruption():
    times = np.random.default_rng(7).normal(1, 0.002, (ROUNDS, 2, 12, 1))
    times[:, 1, ::4] *= 2
    comparison, _ = run(turns_of(times, 1))
    assert comparison.gate is Gate.FAIL
    assert comparison.total.change_pct == pytest.approx(25, abs=0.5)


def test_noisy_run_is_undecided_and_says_what_it_could_have_detected():
    comparison, rounds = run(simulate(np.random.default_rng(4), "none", noise=0.8), 1)
    assert (comparison.gate, rounds) == (Gate.UNDECIDED, ROUNDS)
    assert all(10 < change.detectable_pct < 80 for change in comparison.passes)


def test_pass_under_one_percent_on_both_sides_does_not_gate():
    costs = np.array([0.01, 10])
    small, _ = run(simulate(np.random.default_rng(5), "none", costs, [3, 1]), 10)
    grown, _ = run(simulate(np.random.default_rng(5), "none", costs, [20, 1]), 10)
    assert (small.passes[0].verdict, small.gate) == (Verdict.SLOWER, Gate.PASS)
    assert grown.gate is Gate.FAIL


def test_pass_that_always_read_zero_and_now_takes_time_fails_the_gate():
    a = turn_of((0, 10), p=(0, 10))
    comparison, _ = run([(a, turn_of((5, 10), p=(5, 10)))] * 20, step_ns=STOCK_STEP)
    (change,) = comparison.passes
    assert (change.change_pct, change.ci95_pct[1], change.gate) == (None, math.inf, Gate.FAIL)
    assert run([(a, a)] * 20, step_ns=STOCK_STEP)[0].passes[0].verdict is Verdict.UNCLEAR


def test_pass_that_never_runs_in_the_same_round_on_both_sides_is_still_compared():
    def turn(rare_ms):
        return turn_of((10, 2), main=(9, 2), **({"rare": (rare_ms, 1)} if rare_ms else {}))

    comparison, _ = run([(turn(1), turn(0)), (turn(0), turn(2))] * 10)
    assert comparison.passes[1].change_pct == pytest.approx(100)


def test_gate_never_passes_while_a_pass_has_no_time():
    untimed = {1: LostReason.OWN_QUERIES}
    frames = record(frame([(0, 1), (1, 2)], n, untimed=untimed) for n in range(3)).main.frames
    comparison, _ = run([(Turn.of([frames]), Turn.of([frames]))] * 20)
    verdicts = [change.verdict for change in (*comparison.passes, comparison.total)]
    assert verdicts == [Verdict.SAME, Verdict.UNCLEAR, Verdict.UNCLEAR]
    assert comparison.gate is Gate.UNDECIDED


@pytest.mark.parametrize("gating", [True, False])
@pytest.mark.parametrize("streams", [[], [[]]], ids=["no stream", "no frame"])
def test_one_empty_round_does_not_keep_a_clear_case_from_stopping(streams, gating):
    turns = simulate(np.random.default_rng(3), "none", factors=1.5, noise=0.02)
    turns[3] = (turns[3][0], Turn.of(streams))
    turns[5] = (Turn.of(streams), Turn.of(streams))
    comparison, rounds = run(turns, gating=gating)
    assert (comparison.gate, rounds) == (Gate.FAIL, 12)
