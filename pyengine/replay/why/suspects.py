"""Finds, roughly, the passes and draws that cost enough to be worth an experiment."""

import functools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from pyengine.replay.outline import Facts
from pyengine.replay.search import rough_times_ns, sweep_once
from pyengine.replay.study import Study

# A draw leaves those with its pipeline if it costs this many times what is usual among them.
_OUTLIER = 4
_MOST_SUSPECTS = 8


async def pass_times_ns(study: Study, seconds: float) -> list[float]:
    steps = zip(study.frame.scripts, study.frame.recorded.steps, strict=True)
    pieces = [[script] if step.info else [] for script, step in steps]
    return await rough_times_ns(study, functools.partial(sweep_once, study, pieces), seconds)


def suspects(facts: Sequence[Facts], rough_ns: Sequence[float], least_ns: float) -> list[list[int]]:
    """Draws with one pipeline, costliest first. Those of a geometry that stands out go apart."""

    def cost(draws: list[int]) -> float:
        return sum(rough_ns[draw] for draw in draws)

    def grouped(draws: Iterable[int], key: str) -> Iterable[list[int]]:
        groups: defaultdict[Hashable, list[int]] = defaultdict(list)
        for draw in draws:
            groups[getattr(facts[draw], key)].append(draw)
        return groups.values()

    found = []
    for draws in grouped(range(len(facts)), "pipeline_key"):
        usual_ns = sorted(rough_ns[draw] for draw in draws)[(len(draws) - 1) // 2]
        heavy = (d for d in draws if rough_ns[d] > max(_OUTLIER * usual_ns, least_ns / _OUTLIER))
        apart = [group for group in grouped(heavy, "geometry_key") if cost(group) >= least_ns]
        found += [*apart, sorted(set(draws).difference(*apart))]
    costly = (draws for draws in found if draws and cost(draws) >= least_ns)
    return sorted(costly, key=cost, reverse=True)[:_MOST_SUSPECTS]
