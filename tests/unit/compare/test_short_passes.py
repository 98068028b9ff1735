"""The gate on a clock whose step is longer than some of the passes."""

import numpy as np
import pytest

from pyengine.compare.gate import Gate
from tests.unit.analysis.synthetic import STOCK_STEP
from tests.unit.compare.test_rounds import run, turns_of

#: Like a three.js page with bloom: two real passes, and many that hardly take any time.
COSTS = np.array([0.3, 0.25, *[0.015] * 12])


def compared(seed, factors=1.0, frames=150, step_ns=STOCK_STEP):
    rng = np.random.default_rng(seed)
    times = COSTS * np.exp(0.01 * rng.standard_normal((50, 2, frames, len(COSTS))))
    times[:, 1] *= factors
    step = STOCK_STEP / 1e6
    edges = np.floor(times.cumsum(axis=3) / step + rng.random((50, 2, frames, 1)))
    return run(turns_of(np.diff(edges, axis=3, prepend=0) * step, step_ns), 2, step_ns)[0]


def with_one_slower(index, factor):
    return np.where(np.arange(len(COSTS)) == index, factor, 1)


def test_an_unchanged_page_of_short_passes_passes_and_says_what_it_could_not_judge():
    results = [compared(seed) for seed in range(10)]
    assert [result.gate for result in results].count(Gate.PASS) >= 8
    assert Gate.FAIL not in [result.gate for result in results]
    passed = next(result for result in results if result.gate is Gate.PASS)
    left = [change for change in passed.passes if change.gate is None]
    assert len(left) >= 6
    assert all(change.a_ms < 0.02 for change in left)
    most_us = max(change.a_ms * change.ci95_pct[1] * 10 for change in left)
    assert passed.notes == [
        f"{len(left)} passes are in doubt at 2%, by too little to matter to the total. "
        f"None grew by more than {most_us:.1f} µs, at 95%."
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_short_pass_that_is_plainly_slower_still_fails_the_gate(seed):
    assert compared(seed, with_one_slower(5, 1.4)).gate is Gate.FAIL


@pytest.mark.parametrize("seed", range(5))
def test_a_short_pass_that_looks_slower_keeps_the_gate_from_passing(seed):
    assert compared(seed, with_one_slower(5, 1.18)).gate is not Gate.PASS


def test_too_few_frames_to_bound_the_short_passes_leave_it_undecided():
    assert compared(0, frames=1).gate is Gate.UNDECIDED


def test_a_long_pass_whose_doubt_matters_to_the_frame_holds_up_the_gate():
    rng = np.random.default_rng(0)
    # The two passes trade time, so the total is certain and neither of them is.
    traded = rng.normal(0, 0.1, (40, 2, 1, 1)) * [1, -1]
    result = run(turns_of(np.tile(1 + traded, (1, 1, 6, 1)), 1), 0.5)[0]
    assert (result.total.gate, result.gate) == (Gate.PASS, Gate.UNDECIDED)
