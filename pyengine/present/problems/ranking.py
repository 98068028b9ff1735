"""Puts problems in the order in which to mend them."""

from collections.abc import Iterable

from pyengine.analysis.bottleneck import Bound
from pyengine.present.problems.problem import Area, Problem

_LANES = (Area.SCRIPT, Area.BROWSER, Area.GPU, Area.WAIT)
#: By the name of a bound, the lanes in which a fix shortens the frame. Any may, if it is unknown.
_LIMITING = {
    "CPU": (Area.SCRIPT,),
    "BROWSER": (Area.BROWSER,),
    "GPU": (Area.GPU,),
    # Work and waits take turns, so each of them adds to the frame.
    "WAIT": _LANES,
    "DISPLAY": (),
}
# A lane with room to spare comes after stutter, which players feel now. If the page keeps the
# display's rate, it comes last.
_NEXT = ((Area.HITCH,), _LANES, (Area.MEMORY,), (Area.STARTUP,))
_NEXT_AT_FULL_RATE = ((Area.HITCH,), (Area.MEMORY,), (Area.STARTUP,), _LANES)


def ranked(problems: Iterable[Problem], bound: Bound) -> list[Problem]:
    """Returns what limits the frame first, and within each rank the most time first.

    Problems that have no time, such as leaks, keep the order in which they were given.
    """
    later = _NEXT_AT_FULL_RATE if bound is Bound.DISPLAY else _NEXT

    def place(problem: Problem) -> tuple[int, float]:
        ms = (problem.cost_ms if problem.saving_ms is None else problem.saving_ms) or 0
        if _shortens_frame(problem, bound):
            return -1, -ms
        return next(rank for rank, areas in enumerate(later) if problem.area in areas), -ms

    return sorted(problems, key=place)


def _shortens_frame(problem: Problem, bound: Bound) -> bool:
    if problem.area in (Area.SCRIPT, Area.BROWSER) and problem.saving_ms is not None:
        # A fix to the calls is priced in frame time, whichever lane pays for them.
        return bound is not Bound.DISPLAY
    return problem.area in _LIMITING.get(bound.name, _LANES)
