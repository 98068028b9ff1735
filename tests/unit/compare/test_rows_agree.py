"""Whatever the data, the figures of a row agree with one another and with its verdict."""

import numpy as np
import pytest

from pyengine.compare.captures import compare_recordings
from pyengine.compare.gate import CPU, Gate
from pyengine.compare.long_rounds import LongRounds
from pyengine.compare.rounds import Rounds
from pyengine.compare.sweeps import Swept, points
from pyengine.compare.verdicts import Verdict
from pyengine.present import sweep
from tests.unit.analysis.synthetic import STOCK_STEP, STREAM, frames_costing, h100_trace, record
from tests.unit.compare.test_rounds import TROUBLES, run, setting, simulate, turn_of


def check_rows(comparison):
    """Returns the verdicts that it checked."""
    rows, limit = (
        [*comparison.passes, comparison.total, *comparison.times],
        comparison.threshold_pct,
    )
    for row in rows:
        if row.change_pct is not None:
            assert row.change_pct == pytest.approx(100 * (row.b_ms / row.a_ms - 1), abs=1e-6), row
        if row.deciding_pct is None:
            assert row.verdict in (Verdict.UNCLEAR, Verdict.ADDED, Verdict.REMOVED), row
            continue
        low, high = row.deciding_pct
        assert row.deciding_pct in (row.ci95_pct, row.alarm_pct) and 0 not in row.ci95_pct, row
        assert row.change_pct is None or low - 1e-6 <= row.change_pct <= high + 1e-6, row
        within = -limit <= low and high <= limit
        expected = (
            "same" if within else "slower" if low > 0 else "faster" if high < 0 else "unclear"
        )
        assert row.verdict == expected, row
        assert row.gate is not Gate.FAIL or low > limit, row
        assert row.gate is not Gate.PASS or row.ci95_pct[1] <= limit, row
    return {row.verdict.value for row in rows}


def test_rows_of_live_rounds_agree():
    rng, seen = np.random.default_rng(0), set()
    for trouble in TROUBLES * 8:
        costs, step_ns = setting(trouble)
        factors, noise = rng.choice([1, 1.03, 1.3, 4, 0.5], 4), rng.choice([0.02, 0.3, 1])
        turns = simulate(rng, trouble, costs, factors, noise)[: rng.integers(4, 30)]
        seen |= check_rows(run(turns, rng.choice([0, 5, 20]), step_ns)[0])
    assert seen == {"same", "slower", "faster", "unclear"}


def test_rows_of_long_rounds_agree():
    rng, seen = np.random.default_rng(1), set()
    for _ in range(100):
        noise, factor = rng.choice([0.02, 0.3, 1]), rng.choice([1, 1.3, 4, 0.5])
        times = rng.lognormal(0, noise, (rng.integers(5, 12), 2, 20))
        turns = [({CPU: 5 * a}, {CPU: 5 * factor * b}) for a, b in times]
        seen |= check_rows(LongRounds(5, turns=turns).result())
    assert seen >= {"same", "slower", "faster", "unclear"}


def test_rows_of_captures_agree():
    rng, seen = np.random.default_rng(2), set()
    for _ in range(60):
        shape, noise = (rng.integers(2, 60), 3), rng.choice([0.02, 0.3, 1])
        step_ns = rng.choice([1, STOCK_STEP])
        a, b = (
            record(frames_costing(rng.lognormal(0, noise, shape) * costs, step_ns=step_ns))
            for costs in ([0.01, 0.3, 2], rng.choice([1, 1.3, 4, 0.5], 3) * [0.01, 0.3, 2])
        )
        seen |= check_rows(compare_recordings(a, b, force=True))
    assert seen == {"same", "slower", "faster", "unclear"}


def test_change_of_gpu_speed_leaves_no_interval_that_looks_clear():
    frames = h100_trace("exact")
    comparison = compare_recordings(record(frames[:150]), record(frames[100:]))
    assert comparison.passes
    for row in (*comparison.passes, comparison.total):
        low, high = row.deciding_pct or (0, 0)
        assert row.verdict is Verdict.UNCLEAR and low <= 0 <= high


def test_stall_that_the_change_leaves_out_is_not_in_the_times_either():
    def turn(ms):
        return turn_of((10 * ms, 10), p=(10 * ms, 10))

    turns = [(turn(0.155), turn(0.158))] * 11 + [(turn(0.155), turn(2.93))]
    total = run(turns)[0].total
    assert (total.a_ms, total.b_ms) == pytest.approx((0.155, 0.158))
    assert total.change_pct == pytest.approx(1.9, abs=0.1)


@pytest.mark.parametrize(("last_ms", "ending"), [(2.93, "without stalls"), (0.158, "%)")])
def test_sweep_gives_the_times_behind_a_change_that_its_means_do_not_show(last_ms, ending):
    rounds = [
        [turn_of((10 * ms, 10), p=(10 * ms, 10)) for ms in (0.155, b_ms)]
        for b_ms in [0.158] * 11 + [last_ms]
    ]
    found = points(["1", "2"], rounds, [Rounds(5, True, 1, list(map(tuple, rounds)))], 1)
    swept = Swept("page", "n", found, "frame", [], STREAM.adapter, None, 12, 1)
    words = sweep.sections(swept)[0].blocks[0].rows[1].cells[-1]
    assert words.startswith("same: +1.9%") and words.endswith(ending)
