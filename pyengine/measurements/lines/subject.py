"""Chooses the draws or the dispatch whose shader is taken apart."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from pyengine.capture.model import LostReason
from pyengine.replay.executor import OptionError
from pyengine.replay.frame import COMPUTE, RENDER
from pyengine.replay.naming.choosing import choose_draws
from pyengine.replay.outline import Facts
from pyengine.replay.rewrites.trivial import flattened
from pyengine.replay.rows import as_ranges
from pyengine.replay.search import play_through_once, rough_times_ns
from pyengine.replay.session import ReplaySession
from pyengine.replay.slices import Slicer
from pyengine.replay.timer import MAX_TRIALS
from pyengine.replay.trial import Trial
from pyengine.replay.variant import VariantError

# Each takes a compile, and a replay of the whole pass.
_MOST_LOOKED_AT_AGAIN = 12


@dataclass(frozen=True, order=True)
class Subject:
    """A pass's draws with one pipeline, or one dispatch."""

    index: int
    pipeline: int
    draws: list[int]


async def choose_subject(
    session: ReplaySession,
    passes: Sequence[int],
    draw_name: str | None,
    seconds: float,
    pipelines: Container[int] = (),
) -> Subject:
    """Returns the costliest draws of that name, or the costliest kernel's costliest dispatch.

    `pipelines`, unless it is empty, has the handles of those to choose from.
    """
    frame = session.frame
    facts = {index: frame.facts(index) for index in passes}
    subjects = [s for s in _subjects(facts, draw_name) if not pipelines or s.pipeline in pipelines]
    if not subjects:
        raise OptionError("There is no draw or dispatch there, so no shader runs.")
    if not subjects[1:]:
        return subjects[0]
    pieces = [_pieces(commands) for commands in frame.command_lists]
    times = iter(
        await rough_times_ns(
            session, functools.partial(play_through_once, session, pieces), seconds / 2
        )
    )
    by_step = [[next(times) for _ in each] for each in pieces]
    by_pass = [ns for ns, step in zip(by_step, frame.recorded.steps, strict=True) if step.info]
    kernels: defaultdict[Hashable, float] = defaultdict(float)
    drawn: defaultdict[int, list[Subject]] = defaultdict(list)
    for each in subjects:
        if frame.steps[each.index].on == COMPUTE:
            kernels[each.pipeline] += by_pass[each.index][each.draws[0]]
        else:
            drawn[each.index].append(each)
    ranked = [
        ((kernels[each.pipeline], by_pass[each.index][each.draws[0]]), each)
        for each in subjects
        if each.index not in drawn
    ]
    for index in sorted(drawn, key=lambda index: -by_pass[index][0]):
        own, pass_ns = drawn[index], by_pass[index][0]
        if ranked and pass_ns < max(ranked)[0][0]:
            break
        if len(own[0].draws) == len(facts[index]):
            ranked.append(((pass_ns, 0), own[0]))
        else:
            costs = await _by_slices(session, own, seconds / 4)
            if frame.recorded.adapter.tile_based:
                costs = await _where_visible(session, own, costs, seconds / 4)
            ranked += [((ns, 0), each) for ns, each in zip(costs, own, strict=True)]
    return max(ranked)[1]


def _subjects(facts: Mapping[int, list[Facts]], name: str | None) -> list[Subject]:
    every = [(index, draw) for index, own in facts.items() for draw in range(len(own))]
    groups = defaultdict(list)
    for index, draw in choose_draws(facts, name) if every and name is not None else every:
        each = facts[index][draw]
        groups[index, cast(int, each.pipeline_key), each.word == "dispatch" and draw].append(draw)
    return [Subject(index, pipeline, draws) for (index, pipeline, _), draws in groups.items()]


def _pieces(commands: Trial) -> list[Trial]:
    if commands.on == COMPUTE and commands.outline:
        return [commands.only([range(at, at + 1)]) for at in range(len(commands.outline.draws))]
    return [commands] if commands.on == RENDER else []


async def _by_slices(
    session: ReplaySession, subjects: list[Subject], seconds: float
) -> list[float]:
    frame, index = session.frame, subjects[0].index
    with (
        frame.at(index) as whole,
        contextlib.closing(Slicer(frame.executor, whole, frame.targets(index))) as slicer,
    ):
        # The slice with no draws tells what any slice costs.
        trials = slicer.cut([[], *(as_ranges(each.draws) for each in subjects)])

        async def once() -> list[int | LostReason]:
            batches = (trials[at : at + MAX_TRIALS] for at in range(0, len(trials), MAX_TRIALS))
            return [ns for batch in batches for ns in (await session.run_once(batch)).trials]

        _, empty_ns, *times = await rough_times_ns(session, once, seconds)
    return [ns - empty_ns for ns in times]


async def _where_visible(
    session: ReplaySession, subjects: list[Subject], by_slice_ns: list[float], seconds: float
) -> list[float]:
    """Times the costliest again in the whole pass, since a slice shades what later draws hide."""
    pipelines, costs = session.frame.pipelines, list(by_slice_ns)
    with session.frame.at(subjects[0].index) as whole:
        plain: dict[int, Trial] = {}
        for at in sorted(range(len(costs)), key=lambda at: -costs[at])[:_MOST_LOOKED_AT_AGAIN]:
            original = await pipelines.read(subjects[at].pipeline)
            # A shader that cannot be varied keeps its slice's time.
            with contextlib.suppress(VariantError):
                if "fragment" in original.shaders:
                    variants = [await flattened(pipelines, original)]
                    plain[at] = await pipelines.swapped(whole, variants, set(subjects[at].draws))

        async def once() -> Sequence[int | LostReason]:
            return (await session.run_once([whole, *plain.values()])).trials

        whole_ns, *times = await rough_times_ns(session, once, seconds)
    for at, ns in zip(plain, times, strict=True):
        costs[at] = whole_ns - ns
    return costs
