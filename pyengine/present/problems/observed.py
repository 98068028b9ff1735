"""Gathers the problems that live frames show, with no experiment. A capture can tell these too."""

from collections.abc import Callable, Iterable

from pyengine.analysis.lanes.account import account_of
from pyengine.analysis.recorder import Recorder
from pyengine.present.problems import hitches, leaks, readback, script, startup
from pyengine.present.problems.problem import Area, Problem

#: In all the hitches that have one cause.
_LEAST_STUTTER_MS = 30
#: Each is the function `problems` of a module in this folder.
_FINDERS: list[Callable[[Recorder], Iterable[Problem]]] = [
    hitches.problems,
    leaks.problems,
    readback.problems,
    script.problems,
    startup.problems,
]


def observed(recorder: Recorder) -> list[Problem]:
    """Returns the problems in a recording, not yet ranked."""
    found = [each for find in _FINDERS for each in find(recorder) if not _is_slight(each)]
    freezes: dict[object, Problem]
    freezes = {each.source: each for each in found if each.area is Area.HITCH and each.source}
    return [e for e in found if not _is_mean_of(e, freezes.get(e.source), recorder)]


def _is_mean_of(problem: Problem, freeze: Problem | None, recorder: Recorder) -> bool:
    """Returns whether a script's problem is only a freeze, averaged over the frames.

    A function that freezes one frame in a hundred also has a mean time, and garbage.
    """
    if not (freeze and problem.area is Area.SCRIPT and (account := account_of(recorder))):
        return False
    charged = (
        each.charged.mean_ms for each in account.functions if each.location == problem.source
    )
    return 2 * (freeze.cost_ms or 0) >= max(charged, default=0) * account.count


def _is_slight(problem: Problem) -> bool:
    """Returns whether a stutter is too slight to report.

    A busy machine gives any page a late frame or two, but no compile and no large upload.
    """
    is_doubtful = problem.area is Area.HITCH and problem.kind not in ("compile", "uploads")
    return is_doubtful and (problem.cost_ms or 0) < _LEAST_STUTTER_MS
