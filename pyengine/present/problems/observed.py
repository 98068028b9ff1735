"""Gathers the problems that live frames show, with no experiment. A capture can tell these too."""

from collections.abc import Callable, Iterable

from pyengine.analysis.recorder import Recorder
from pyengine.present.problems import hitches, leaks, readback, script, startup
from pyengine.present.problems.problem import Problem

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
    return [problem for find in _FINDERS for problem in find(recorder)]
