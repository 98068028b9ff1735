"""Experiments on a kernel wherever the frame dispatches it."""

import asyncio
import functools
import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from pyengine.grouping import grouped
from pyengine.measurements.why.bench import MOST_PIPELINES
from pyengine.measurements.why.saved import Evidence, Fix, Kind
from pyengine.measurements.why.waste.passes import FEWEST_ALIKE
from pyengine.measurements.why.waste.spread import Change, Piece, replacing
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.rewrites.outputs import same_output
from pyengine.replay.rewrites.trivial import emptied
from pyengine.replay.rewrites.workgroups import Kernel
from pyengine.replay.variant import VariantError
from pyengine.shader.compute.workgroup import shaped

# GPUs run threads in batches of 32 or 64, and a workgroup does not share its batch.
_FEWEST_THREADS, _USUAL_THREADS = 32, 64
# Of the frame. An added-up kernel stands out at half, and rough times may be low.
_LARGE_SHARE = 0.4


class Call(NamedTuple):
    """One dispatch of the frame, with its rough time."""

    pass_index: int
    at: int
    pipeline: int
    name: str
    rough_ms: float


def calls_of(frame: FrozenFrame, rough_ms: Mapping[int, Sequence[float]]) -> list[Call]:
    """Returns the dispatches of these compute passes, given a time for each."""
    return [
        Call(index, at, cast(int, facts.pipeline_key), facts.pipeline or facts.name, ms)
        for index, times in rough_ms.items()
        for at, (facts, ms) in enumerate(zip(frame.facts(index), times, strict=True))
    ]


def costly(calls: Sequence[Call], least_ms: float, key: str) -> list[list[Call]]:
    """Returns the calls that are equal in the field `key`, where they add up to `least_ms`."""
    groups = grouped(calls, lambda call: getattr(call, key))
    return [each for each in groups.values() if sum(call.rough_ms for call in each) >= least_ms]


async def workgroup(frame: FrozenFrame, calls: Sequence[Call]) -> list[Change]:
    """Returns the change to a full workgroup, for a small one. Raises `VariantError`."""
    kernel = await Kernel.read(frame, calls[0].pipeline)
    if math.prod(kernel.size) >= _FEWEST_THREADS or kernel.cooperates:
        return []
    size = shaped(_USUAL_THREADS, max(kernel.grids, key=math.prod))
    if math.prod(size) <= math.prod(kernel.size):
        return []
    trials = await kernel.passes_with(await kernel.regrouped(size), size)
    if not await same_output(frame, trials):
        raise VariantError(f"With {math.prod(size)} threads in a workgroup, its output differs.")
    evidence = Evidence(calls[0].at, len(calls), workgroup_sizes=(kernel.size, size))
    return [_change(Kind.WORKGROUP, calls, evidence, list(trials), replacing(trials))]


def spread_thin(calls: Sequence[Call], frame_ms: float) -> list[list[Call]]:
    """Returns the kernels, by name, that are large only if passes or pipelines are added up."""
    found = []
    for group in costly(calls, _LARGE_SHARE * frame_ms, "name"):
        parts = Counter[tuple[int, int]]()
        for call in group:
            parts[call.pass_index, call.pipeline] += round(1e6 * call.rough_ms)
        if len(group) >= FEWEST_ALIKE and 2 * max(parts.values()) <= parts.total():
            found.append(group)
    return found


async def added_up(frame: FrozenFrame, calls: Sequence[Call]) -> list[Change]:
    """Returns the change to empty kernels in all these dispatches. Raises `VariantError`.

    The real ones still run, each after its empty twin, so that later work finds its true inputs.
    """
    pipelines, handles = frame.pipelines, {call.pipeline for call in calls}
    if len(handles) > MOST_PIPELINES:
        raise VariantError(f"It would take {len(handles):,} pipelines.")
    originals = [await pipelines.read(handle) for handle in handles]
    variants = await asyncio.gather(*map(functools.partial(emptied, pipelines), originals))
    chosen = {(call.pass_index, call.at) for call in calls}
    pieces: dict[int, list[Piece]] = {call.pass_index: [] for call in calls}
    for index, own in pieces.items():
        whole = frame.command_lists[frame.place(index)]
        assert whole.outline
        marked = [(at, (index, at) in chosen) for at in range(len(whole.outline.draws))]
        for is_chosen, stretch in itertools.groupby(marked, lambda pair: pair[1]):
            places = [at for at, _ in stretch]
            real = whole.only([range(places[0], places[-1] + 1)])
            own += [(await pipelines.swapped(real, variants), -1)] if is_chosen else []
            own.append((real, int(is_chosen)))
    evidence = Evidence(calls[0].at, len(calls), passes=len(pieces), fix=Fix.EMPTY)
    return [_change(Kind.PASSES, calls, evidence, [], pieces)]


def _change(
    kind: Kind,
    calls: Sequence[Call],
    evidence: Evidence,
    passes: Sequence[int],
    pieces: Mapping[int, Sequence[Piece]],
) -> Change:
    """Returns a change of a kernel, listed under the first pass that has the kernel."""
    first = calls[0]
    draws = [call.at for call in calls if call.pass_index == first.pass_index]
    return Change(kind, first.pass_index, first.name, evidence, passes, pieces, draws=draws)
