"""Finds, roughly, the passes and draws that cost enough to be worth an experiment."""

import functools
from collections.abc import Sequence

from pyengine.grouping import grouped
from pyengine.replay.outline import Facts, Outline
from pyengine.replay.search import play_through_once, rough_times_ns
from pyengine.replay.session import ReplaySession

# A draw leaves those with its pipeline if it costs this many times what is usual among them.
_OUTLIER = 4
# Objects of one name leave the few others with their pipeline, and so keep their name and line.
_CROWD_SHARE = 0.95
_MOST_SUSPECTS = 8


async def pass_times_ns(session: ReplaySession, seconds: float) -> list[float]:
    """Returns a rough time for each step of the frame."""
    steps = zip(session.frame.command_lists, session.frame.recorded.steps, strict=True)
    pieces = [[commands] if step.info else [] for commands, step in steps]
    return await rough_times_ns(
        session, functools.partial(play_through_once, session, pieces), seconds
    )


def suspects(
    outline: Outline, facts: Sequence[Facts], rough_ns: Sequence[float], least_ns: float
) -> list[list[int]]:
    """Returns costly draws by pipeline, costliest first. A costly geometry's draws go apart."""

    def cost(draws: list[int]) -> float:
        return sum(rough_ns[draw] for draw in draws)

    def heavy(draws: list[int]) -> list[int]:
        usual_ns = sorted(rough_ns[draw] for draw in draws)[(len(draws) - 1) // 2]
        least_heavy_ns = max(_OUTLIER * usual_ns, least_ns / _OUTLIER)
        commands = {outline.command(draw) for draw in draws if rough_ns[draw] > least_heavy_ns}
        # Repeats of one command stay together: if one of them reads high, it was interrupted.
        return [draw for draw in draws if commands and outline.command(draw) in commands]

    found = []
    for draws in grouped(range(len(facts)), lambda draw: facts[draw].pipeline_key).values():
        meshes = grouped(heavy(draws), lambda draw: facts[draw].group_key).values()
        apart = [group for group in meshes if cost(group) >= least_ns]
        rest = sorted(set(draws).difference(*apart))
        crowd = max(grouped(rest, lambda draw: facts[draw].stem).values(), key=len, default=[])
        if crowd and facts[crowd[0]].stem and len(crowd) >= _CROWD_SHARE * len(rest):
            apart.append(crowd)
        found += [*apart, sorted(set(rest).difference(*apart))]
    costly = (draws for draws in found if draws and cost(draws) >= least_ns)
    return sorted(costly, key=cost, reverse=True)[:_MOST_SUSPECTS]
