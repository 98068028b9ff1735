"""Finds the draws of a long pass that cost far more than their neighbours."""

import asyncio
import contextlib
import functools
import itertools
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from pyengine.capture.model import LostReason
from pyengine.replay.means import mean_of
from pyengine.replay.session import ReplaySession
from pyengine.replay.slices import Slicer
from pyengine.replay.targets import Targets
from pyengine.replay.timer import MAX_TRIALS, now_ms
from pyengine.replay.trial import Trial

_FIRST_SLICES = 128
_FINER_SLICES = 16
# With the gaps between them, their slices fit one submit.
_MOST_PURSUED = 14
_STANDS_OUT_BY = 0.01
_FEWEST_TRIES = 2
_ENOUGH_EXACT_TRIES = 5
_MOST_TRIES = 64


class Survey(NamedTuple):
    """Rough times of a pass's draws, good only for choosing what to time properly."""

    #: For each draw, its part of the time of the finest slice that held it.
    rough_ns: list[float]
    #: The draws that stand out, costliest first.
    costly: list[int]


async def survey(
    session: ReplaySession, whole: Trial, targets: Targets | None, seconds: float
) -> Survey:
    """Times ever finer slices of a pass, and returns the draws that stand out."""
    assert whole.outline
    count = len(whole.outline.draws)
    rough_ns, costly, total_ns = [0.0] * count, [], 0.0
    families = [split_ranges([range(count)], _FIRST_SLICES)]
    with contextlib.closing(Slicer(session.frame.executor, whole, targets)) as slicer:
        while families:
            wanted = list(itertools.chain(*families))
            edges = {0, *(each.start for each in wanted), *(each.stop for each in wanted)}
            ranges = [range(*pair) for pair in itertools.pairwise(sorted(edges))]
            once = functools.partial(_once, session, slicer.cut([[indices] for indices in ranges]))
            times = await rough_times_ns(session, once, seconds / 3)
            time_ns = dict(zip(ranges, times[1:], strict=True))
            total_ns = total_ns or sum(time_ns.values())
            prominent = []
            for family in families:
                # A slice has a pass's overhead, and so do its neighbours.
                usual_ns = sorted(map(time_ns.__getitem__, family))[len(family) // 4]
                for indices in family:
                    rough_ns[indices.start : indices.stop] = [
                        time_ns[indices] / len(indices)
                    ] * len(indices)
                    if time_ns[indices] - usual_ns > _STANDS_OUT_BY * total_ns:
                        prominent.append(indices)
            prominent.sort(key=lambda indices: -time_ns[indices])
            costly += [indices.start for indices in prominent if len(indices) == 1]
            pursued = [indices for indices in prominent if len(indices) > 1][:_MOST_PURSUED]
            families = [split_ranges([indices], _FINER_SLICES) for indices in pursued]
    return Survey(rough_ns, sorted(costly, key=lambda draw: -rough_ns[draw]))


def split_ranges(stretches: Sequence[range], wanted: int) -> list[range]:
    """Cuts the stretches into about equal ranges, until there are `wanted`."""
    ways = [1] * len(stretches)
    for _ in range(min(wanted, sum(map(len, stretches))) - len(stretches)):
        ways[max(range(len(ways)), key=lambda at: len(stretches[at]) / ways[at])] += 1
    return [
        indices[len(indices) * part // parts : len(indices) * (part + 1) // parts]
        for indices, parts in zip(stretches, ways, strict=True)
        for part in range(parts)
    ]


async def _once(session: ReplaySession, slices: list[Trial]) -> Sequence[int | LostReason]:
    return (await session.run_once(slices)).trials


async def play_through_once(
    session: ReplaySession, pieces: list[list[Trial]]
) -> list[int | LostReason]:
    """Replays the frame once, in order, and returns a time for each of its steps' pieces."""

    async def run(untimed: list[Trial], timed: list[Trial]) -> Sequence[int | LostReason]:
        session.frame.executor.run(untimed)
        return (await session.run_once(timed)).trials

    batches: list[tuple[list[Trial], list[Trial]]] = [([], [])]
    for commands, own in zip(session.frame.command_lists, pieces, strict=True):
        if not own:
            batches += [([], [])] if batches[-1][1] else []
            batches[-1][0].append(commands)
        for piece in own:
            batches += [([], [])] if len(batches[-1][1]) == MAX_TRIALS else []
            batches[-1][1].append(piece)
    session.frame.executor.seek([])
    return [ns for times in await asyncio.gather(*(run(*b) for b in batches)) for ns in times]


async def rough_times_ns(
    session: ReplaySession,
    once: Callable[[], Awaitable[Sequence[int | LostReason]]],
    seconds: float,
) -> list[float]:
    """Calls `once` a few times, and returns a rough time for each thing that it times."""
    until_ms = now_ms() + 1000 * seconds
    samples: list[list[int]] = []
    for done in range(_MOST_TRIES if session.clock_is_coarse else _ENOUGH_EXACT_TRIES):
        if done >= _FEWEST_TRIES and now_ms() > until_ms:
            break
        outcomes = await once()
        samples = samples or [[] for _ in outcomes]
        for kept, outcome in zip(samples, outcomes, strict=True):
            kept += [outcome] if isinstance(outcome, int) else []
    if not session.clock_is_coarse:
        return [min(kept, default=0) for kept in samples]
    return [mean.value_ns if (mean := mean_of(kept, session.step_ns)) else 0 for kept in samples]
