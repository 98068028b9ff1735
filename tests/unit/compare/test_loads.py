"""The gate on a simulated H100, where each load of a page has times of its own."""

import pytest

from pyengine.compare.gate import Gate
from tests.unit.analysis.synthetic import STOCK_STEP
from tests.unit.compare.simulated_gate import EXACT_STEP, LIGHT, ONE_LONG_PASS, compared

BOTH_CLOCKS = pytest.mark.parametrize("step_ns", [EXACT_STEP, STOCK_STEP])


def gates(*arguments, **options):
    return [compared(seed, *arguments, **options)[0].gate for seed in range(10)]


def test_offsets_between_loads_would_fail_an_unchanged_page_without_their_allowance():
    assert gates(LIGHT, 2, EXACT_STEP, allowance=0).count(Gate.FAIL) >= 8
    allowed_for = gates(LIGHT, 2, EXACT_STEP)
    assert Gate.FAIL not in allowed_for and allowed_for.count(Gate.PASS) >= 9


@BOTH_CLOCKS
def test_thirteen_rounds_pass_a_light_page_at_five_percent(step_ns):
    assert gates(LIGHT, 5, step_ns, seconds=5.1).count(Gate.PASS) >= 9


@pytest.mark.parametrize(("step_ns", "least"), [(EXACT_STEP, 10), (STOCK_STEP, 7)])
def test_long_pass_that_is_slightly_slower_is_found_with_no_false_alarm(step_ns, least):
    assert gates(ONE_LONG_PASS, 0.5, step_ns, slower_pct=1.2).count(Gate.FAIL) >= least
    assert Gate.FAIL not in gates(ONE_LONG_PASS, 0.5, step_ns)


def test_short_pass_that_is_much_slower_fails_although_the_frame_hardly_grows():
    assert set(gates(LIGHT, 5, EXACT_STEP, slower_pct=20)) == {Gate.FAIL}


def test_loads_that_differ_by_far_more_than_the_allowance_widen_the_interval():
    scattered = ONE_LONG_PASS._replace(offset_share=0.02)
    runs = [compared(seed, scattered, 1, EXACT_STEP) for seed in range(20)]
    intervals = [result.total.ci95_pct for result, loads, _ in runs if loads > 1]
    assert len(intervals) >= 5 and Gate.FAIL not in [result.gate for result, *_ in runs]
    assert sum(low < 0 < high for low, high in intervals) >= 0.8 * len(intervals)
