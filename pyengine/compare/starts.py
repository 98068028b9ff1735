"""Judges the time to a page's first frame: against a budget, and from A to B."""

import statistics
from collections.abc import Sequence
from dataclasses import replace

from pyengine.analysis.startup.load import across_loads
from pyengine.capture.loading import StartTimes
from pyengine.capture.tracks import Track, tracks_of
from pyengine.compare.gate import STARTUP, BudgetResult, Gate, check_mean
from pyengine.compare.ratios import ratio_of_loads
from pyengine.compare.verdicts import FALSE_ALARM_RATE, Comparison, Evidence, Seen, judge


def start_times(tracks: Sequence[Track]) -> list[float]:
    """Returns the time of each first visit that `startup` has saved in a capture."""
    return [ms for each in tracks_of(tracks, StartTimes) for ms in each.first_visits_ms]


def check_startup_budget(times_ms: Sequence[float], budget_ms: float) -> BudgetResult:
    """Judges the mean time of some loads. Undecided while its interval includes the budget."""
    if not times_ms:
        reason = "the capture has no timed start. Make it with `gpulens startup PAGE -o FILE`"
        return BudgetResult(STARTUP, budget_ms, Gate.UNDECIDED, reason, None, None)
    result = check_mean(STARTUP, across_loads(times_ms), budget_ms)
    reason = "there are too few loads to tell. Give `startup` more --repeats"
    return replace(result, reason=reason) if result.gate is Gate.UNDECIDED else result


def with_starts(
    comparison: Comparison, a_ms: Sequence[float], b_ms: Sequence[float], looks: int = 1
) -> Comparison:
    """Returns the comparison with the change in start-up time, if both sides have loads.

    `looks` is how often the caller may judge its loads before it stops making more.
    """
    if not (a_ms and b_ms):
        return comparison
    a, b = (Seen(statistics.fmean(side), None) for side in (a_ms, b_ms))
    evidence = Evidence(STARTUP, a, b, ratio_of_loads(a_ms, b_ms))
    judged = judge([], evidence, comparison.threshold_pct, [], alarm_rate=FALSE_ALARM_RATE / looks)
    return replace(comparison, times=[*comparison.times, judged.total])
