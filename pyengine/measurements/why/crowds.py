"""Makes one problem of all that a crowd of objects costs, since drawing fewer mends it all."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from pyengine.capture.location import CodeLocation
from pyengine.measurements.why.gpu_problems import FLOOD_ADVICE
from pyengine.present.problems.problem import Area, Problem
from pyengine.present.problems.script import LIBRARY_ADVICE
from pyengine.present.units import duration

_WHERE = {
    "function": "in the engine's JavaScript",
    "draw-calls": "in draw calls",
    "writes": "in small writes",
    "vertex": "on the GPU",
}


def merged(ranked: Sequence[Problem], drawers: Collection[CodeLocation | None]) -> list[Problem]:
    """Returns the list with a crowd's problems as one, in the place of the first of them.

    `drawers` are the user's functions that lead to WebGPU calls, with None for an engine's loop.
    """
    crowd = next((each for each in ranked if each.kind == "draw-calls"), None)
    crowd = crowd or next((each for each in ranked if each.advice == FLOOD_ADVICE), None)
    if not (crowd and crowd.source):
        return list(ranked)
    own = [each for each in ranked if each.source == crowd.source and _is_by_count(each)]
    engine = [each for each in ranked if each.source in drawers and each.advice in LIBRARY_ADVICE]
    lead, *others = parts = [*own, *engine[:1]]
    if others:
        costs = (f"{duration(e.cost_ms or e.saving_ms or 0)} {_WHERE[e.kind]}" for e in others)
        lead = replace(lead, text=f"{lead.text} They also take {' and '.join(costs)}.")
    first = next(each for each in ranked if each in parts)
    return [
        lead if each is first else each for each in ranked if each is first or each not in parts
    ]


def _is_by_count(problem: Problem) -> bool:
    if problem.area is Area.GPU:
        return problem.advice == FLOOD_ADVICE
    return problem.kind in ("draw-calls", "writes")
