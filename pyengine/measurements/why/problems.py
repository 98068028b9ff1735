"""Gathers the problems of one `why`: those that were observed, and those of its experiments."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from pyengine.analysis.bottleneck import Bound
from pyengine.analysis.recorder import Recorder
from pyengine.measurements.why import crowds, gpu_problems
from pyengine.measurements.why.calls import problems as call_problems
from pyengine.measurements.why.saved import WhyResult
from pyengine.present.commands import target_words
from pyengine.present.problems import readback, script
from pyengine.present.problems.observed import observed
from pyengine.present.problems.problem import Problem
from pyengine.present.problems.ranking import ranked

_FINDERS: list[Callable[[WhyResult, Sequence[str]], Iterable[Problem]]] = [
    gpu_problems.problems,
    call_problems.problems,
]


def problems(
    result: WhyResult | None, bound: Bound, recorder: Recorder | None = None
) -> list[Problem]:
    """Returns the ranked problems. Without the live frames, it has only the experiments'."""
    target = target_words(recorder) if recorder else ()
    if result and (slight := gpu_problems.affordable(result, bound)):
        result = replace(result, findings=tuple(f for f in result.findings if f not in slight))
    found = [problem for find in _FINDERS for problem in find(result, target)] if result else []
    found = ranked([*found, *(_observed(recorder, result) if recorder else ())], bound)
    return crowds.merged(found, script.drawers(recorder) if recorder else ())


def _observed(recorder: Recorder, result: WhyResult | None) -> list[Problem]:
    found = observed(recorder)
    if waits := result and result.calls and result.calls.waits:
        # The frozen frame knows more of the waits than live frames do, such as their line.
        found = [each for each in found if each.kind != readback.KIND]
        found += readback.waiting(recorder, waits.counts, waits.name, waits.source)
    return found
