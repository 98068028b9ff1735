import dataclasses

import numpy as np
import pytest

from pyengine.analysis.bottleneck import Bound, bottleneck
from pyengine.analysis.stats import describe, describe_each
from pyengine.analysis.student import t_quantile
from pyengine.analysis.summary import summarize
from pyengine.capture.model import LostReason, PassInfo, PassType, RawFrame
from tests.unit.analysis.synthetic import (
    MS,
    ORIGIN,
    STOCK_STEP,
    correlated,
    frame,
    frames_costing,
    h100_trace,
    layout,
    summary_of,
)


def test_passes_below_the_clock_step_are_ranked_by_their_means():
    level = summary_of(frames_costing([[0.008, 0.030]] * 600, step_ns=STOCK_STEP)).headline
    short, long = (summary.stats for summary in level.passes)
    assert short.samples == long.samples == 600
    assert short.ci95_ms[0] < 0.008 < short.ci95_ms[1] < long.ci95_ms[0] < 0.030 < long.ci95_ms[1]
    assert short.below_step and long.below_step


@pytest.mark.parametrize("steps", [0, 3])
def test_readings_that_all_agree_still_get_a_width(steps):
    reading = steps * STOCK_STEP / MS
    stats = describe(np.full(100, reading), STOCK_STEP)
    assert 0 <= stats.ci95_ms[0] <= reading < reading + 0.002 < stats.ci95_ms[1]
    assert stats.below_step == (steps == 0)


@pytest.mark.parametrize(
    ("truth", "noise", "correlation", "step_ns"),
    [(1, 0.1, 0, 1), (1, 0.1, 0.8, 1), (0.008, 0, 0, STOCK_STEP), (0.0005, 0, 0, STOCK_STEP)],
)
def test_intervals_cover_the_truth(truth, noise, correlation, step_ns):
    rng = np.random.default_rng(1)
    times = truth * (1 + noise * correlated(rng, (240, 1000), correlation))
    step = step_ns / MS
    read = np.floor(times / step + rng.random(times.shape)) * step
    stats = describe_each(np.tile(np.arange(1000), 240), read.ravel(), step_ns).values()
    assert np.mean([s.ci95_ms[0] <= truth <= s.ci95_ms[1] for s in stats]) > 0.92
    assert np.median([s.ci95_ms[1] - s.ci95_ms[0] for s in stats]) < max(noise, step / 8)


def test_percentiles_are_measured_values():
    stats = describe(np.random.default_rng(0).permutation(np.arange(1.0, 201)), 1)
    assert (stats.p50_ms, stats.p95_ms, stats.p99_ms, stats.max_ms) == (100, 190, 198, 200)


@pytest.mark.parametrize(
    ("tail", "degrees", "tabled"),
    [
        (0.025, 1, 12.706),
        (0.025, 2, 4.303),
        (0.005, 5, 4.032),
        (5e-4, 30, 3.646),
        (0.025, 200, 1.972),
    ],
)
def test_t_quantiles_match_the_tables(tail, degrees, tabled):
    assert t_quantile(tail, degrees) == pytest.approx(tabled, abs=0.001)


def test_equal_labels_and_type_names_keep_their_own_times():
    passes = layout("blur", "blur", PassInfo("shadow", PassType.SHADOW), PassInfo("sun", "shadow"))
    level = summary_of([frame([(0, 1), (1, 3), (3, 7), (7, 15)], passes=passes)]).headline
    means = [(summary.name, summary.stats.mean_ms) for summary in level.passes]
    assert means == [("blur", 1), ("blur #2", 2), ("shadow", 4), ("sun", 8)]
    assert level.by_type[PassType.SHADOW].per_frame_ms == 12
    assert level.passes[0].stats.ci95_ms is None


def test_a_microsecond_on_a_huge_clock_is_exact():
    summary = summary_of([RawFrame(0, layout("a"), [2**60 + 1, 2**60 + 1001])])
    assert summary.table.matrix()[0, 0] == summary.headline.total.mean_ms == 0.001


def test_every_frame_of_a_long_run_keeps_its_own_costs():
    costs = np.arange(1, 5001).reshape(2500, 2) / 1000
    assert summary_of(frames_costing(costs)).table.matrix() == pytest.approx(costs)


def test_occasional_pass_has_statistics_per_run_and_share_per_frame():
    usual, rare = layout("first", "last"), layout("first", "probe", "last")
    summary = summary_of(
        frame([(0, 1), (1, 2)], n, usual) if n % 4 else frame([(0, 1), (1, 9), (9, 10)], n, rare)
        for n in range(200)
    )
    probe = summary.headline.passes[1]
    assert summary.table.names == ["first", "probe", "last"]
    assert (probe.stats.samples, probe.stats.mean_ms, probe.share) == (50, 8, 0.5)
    assert np.isnan(summary.table.matrix()[1, 1])


def test_total_leaves_out_incomplete_frames_unless_there_are_no_others():
    over = {1: LostReason.OVER_CAPACITY}
    partial = [frame([(0, 1), (1, 3)], n, untimed=over) for n in range(5)]
    level = summary_of(partial).headline
    assert (level.total.mean_ms, level.total_is_partial) == (1, True)
    assert (level.passes[1].stats, level.passes[1].share) == (None, None)
    level = summary_of([*partial, frame([(0, 1), (1, 3)], 5)]).headline
    assert (level.total.mean_ms, level.total.samples, level.total_is_partial) == (3, 1, False)


def test_lost_frames_do_not_dilute_the_time_per_frame():
    lost = RawFrame(1, layout("p0"), [], 100, lost=LostReason.READBACK_BUSY)
    summary = summary_of([frame([(1, 3)], markers=(ORIGIN, ORIGIN + 4 * MS)), lost])
    assert summary.lost == {LostReason.READBACK_BUSY: 1}
    assert summary.headline.passes[0].per_frame_ms == 2
    assert summary.headline.frame_interval.mean_ms == 4


def test_no_frames_give_no_numbers():
    level = summarize([], None).headline
    assert (level.passes, level.total, level.frame_interval, level.by_type) == ([], None, None, {})


@pytest.mark.parametrize(("clock", "at"), [("exact", 155), ("stock", 200)])
def test_h100_slowing_by_itself_splits_the_statistics(clock, at):
    summary = summary_of(h100_trace(clock))
    (change,) = summary.speed_changes
    fast, slow = summary.levels
    assert change.frame == at and change.ratio > 3
    assert fast.total.ci95_ms[1] < 0.28 and slow.total.ci95_ms[0] > 1.2
    assert summary.headline is slow and f"frames {at} to 599" in summary.headline_note


@pytest.mark.parametrize(("clock", "at"), [("exact", 155), ("stock", 200)])
def test_mark_stays_put_as_the_live_window_rolls_over_it(clock, at):
    frames = h100_trace(clock)
    for stop in range(at - 20, 600, 7):
        start = max(0, stop - 240)
        marks = [change.frame for change in summary_of(frames[start:stop]).speed_changes]
        assert marks == ([at] if start + 8 <= at <= stop - 8 else [])


def test_slowdown_after_a_control_moved_is_a_change_of_work():
    frames = h100_trace("exact")
    for raw in frames[155:]:
        raw.work_revision = 1
    summary = summary_of(frames[:200], longest=True)
    assert summary.speed_changes == [] and "the work changed" in summary.headline_note
    assert summary.headline.last_frame == 154


def test_slowdown_with_more_draws_is_not_a_change_of_speed():
    frames = h100_trace("exact")
    busier = tuple(dataclasses.replace(info, draws=50) for info in frames[0].passes)
    for raw in frames[155:]:
        raw.passes = busier
    assert summary_of(frames).speed_changes == []


@pytest.mark.parametrize("step_ns", [1, STOCK_STEP])
@pytest.mark.parametrize("costs", [[1.0], [1.0, 0.2], [1.0, 0.01, 0.02], [1.0, 0.3, 0.3, 0.5]])
def test_one_pass_growing_is_not_a_change_of_speed(costs, step_ns):
    table = np.tile(costs, (200, 1))
    table[100:, 0] *= 5
    assert summary_of(frames_costing(table, step_ns=step_ns)).speed_changes == []


def test_noise_of_a_busy_machine_is_rarely_marked():
    rng = np.random.default_rng(2)
    load = np.exp(0.25 * correlated(rng, (6000, 1), 0.8) + 0.2 * rng.standard_normal((6000, 4)))
    assert len(summary_of(frames_costing(load * [1, 2, 4, 8])).speed_changes) <= 1


@pytest.mark.parametrize(
    ("cpu", "period", "gpu", "bound"),
    [
        (1, 40, 38, Bound.GPU),
        (1, 33.3, 18, Bound.GPU),
        (30, 33, 4, Bound.CPU),
        (30, 33, None, Bound.CPU),
        (1, 16.7, 4, Bound.DISPLAY),
        (1, 16.7, None, Bound.UNKNOWN),
        (1, 200, 4, Bound.UNKNOWN),
        (1, None, 4, Bound.UNKNOWN),
    ],
)
def test_bottleneck_is_what_fills_the_frame_period(cpu, period, gpu, bound):
    assert bottleneck(cpu, period, gpu) is bound
