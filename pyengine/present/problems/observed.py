"""Gathers the problems that live frames show, with no experiment. A capture can tell these too."""

from collections.abc import Callable, Iterable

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
    return [each for find in _FINDERS for each in find(recorder) if not _is_slight(each)]


def _is_slight(problem: Problem) -> bool:
    """A busy machine gives any page a late frame or two, but no compile and no large upload."""
    is_doubtful = problem.area is Area.HITCH and problem.kind not in ("compile", "uploads")
    return is_doubtful and (problem.cost_ms or 0) < _LEAST_STUTTER_MS
