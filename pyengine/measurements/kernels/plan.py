"""The `kernels` job: a kernel's time is what its dispatches add to those before them."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from pyengine.capture.estimate import Estimate
from pyengine.capture.location import CodeLocation
from pyengine.measurements.kernels.labels import node_label, nodes_in, tensors_in
from pyengine.measurements.kernels.options import KernelsOptions
from pyengine.measurements.kernels.playthroughs import FEWEST_FOR_PREFIXES, PrefixTrials
from pyengine.measurements.kernels.saved import KernelsResult, KernelTime, Shape
from pyengine.replay.executor import Executor, OptionError, ReplayError, Wanted
from pyengine.replay.frame import COMPUTE, RENDER, Pipeline, RecordedFrame
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.program import MARKER
from pyengine.replay.rewrites.workgroups import size_of
from pyengine.replay.sampler import Means
from pyengine.replay.session import Progress, is_narrow, open_session
from pyengine.shader.compute.workgroup import Size

_MARGIN_OF_RUN = 0.005
_TIME_SCALE = 2
#: The rounds to leave time for, by whether the clock is floored.
_ROUNDS = {False: 12, True: 64}
_DEEPEST = 66


class Kind(NamedTuple):
    """What the dispatches of a `Shape` have in common."""

    name: str
    pipeline: int
    workgroups: tuple[int, int, int] | None
    bound_bytes: int | None


#: Segments, each with its pass's place among the frame's steps.
Calls = list[tuple[int, range]]


async def run(executor: Executor, asked: KernelsOptions, progress: Progress) -> KernelsResult:
    """Freezes a frame, and times its kernels."""
    executor.wanted = Wanted(asked.run, asked.dispatches)
    async with open_session(executor, asked.seconds, progress) as session:
        frame = session.frame
        segments, kernels = divide(frame)
        if not kernels:
            raise OptionError(
                "What was replayed dispatches nothing in a compute pass, so it has no kernels. "
                "For render passes, use `gpulens draws`."
            )
        marker = frame.programs.dispatch(MARKER, [], 1)
        playthroughs = PrefixTrials(frame.command_lists, segments, marker)
        await session.begin(scale=_TIME_SCALE, weight=1)
        first = [
            *playthroughs.uncut[:1],
            *itertools.takewhile(lambda t: t.follows, playthroughs.uncut[1:]),
        ]
        playthrough_ms = (await session.try_out(first)).wall_ms * len(playthroughs.uncut)
        affordable = 1000 * session.seconds_for(1) / playthrough_ms
        depth = choose_depth(affordable, coarse=session.clock_is_coarse)
        calls = {name: list(itertools.chain(*kinds.values())) for name, kinds in kernels.items()}

        def precise(means: Means) -> bool:
            whole = playthroughs.whole(means)
            margin_ms = _MARGIN_OF_RUN * whole.mean_ms if whole else 0
            return all(
                is_narrow(playthroughs.time(means, own), margin_ms) for own in calls.values()
            )

        means = await session.measure("kernels", 1, playthroughs.plan(depth), precise)
        handles = {kind.pipeline for kinds in kernels.values() for kind in kinds}
        sizes = {handle: await _workgroup_size(frame, handle) for handle in handles}
        times = [
            KernelTime(
                name,
                playthroughs.time(means, calls[name]),
                _shapes(frame, kinds, sizes, functools.partial(playthroughs.time, means)),
            )
            for name, kinds in kernels.items()
        ]
        return KernelsResult(
            frame.recorded.number,
            tuple(sorted(times, key=lambda kernel: _rank(kernel.time))),
            len(segments),
            playthroughs.whole(means),
            playthroughs.fixed(means),
            playthroughs.time(means, itertools.chain(*calls.values()), with_fixed=True),
            session.quality,
            frame.recorded.stream,
            frame.recorded.frames,
            asked.run,
            sum(step.on == RENDER for step in frame.steps),
            depth < FEWEST_FOR_PREFIXES and any(own[1:] for own in segments.values()),
            session.seconds,
        )


def choose_depth(affordable: float, *, coarse: bool) -> int:
    """Returns how many cut playthroughs a round gets, if there is time for so many in all."""
    depth = min(_DEEPEST, int(affordable / _ROUNDS[coarse]) - 1)
    # Prefixes matter more than the rounds that a floored clock would like.
    if affordable / _ROUNDS[False] >= FEWEST_FOR_PREFIXES + 1:
        depth = max(depth, FEWEST_FOR_PREFIXES)
    return max(1, depth)


def divide(frame: FrozenFrame) -> tuple[dict[int, list[range]], dict[str, dict[Kind, Calls]]]:
    """Returns each compute pass as stretches of like dispatches, and those by kernel and kind."""
    segments: dict[int, list[range]] = {}
    kernels: dict[str, dict[Kind, Calls]] = {}
    names = _names(frame.recorded)
    unnamed: dict[int, str] = {}
    for place, step in enumerate(frame.recorded.steps):
        if not (step.on == COMPUTE and step.info):
            continue
        segments[place], start = [], 0
        for kind, alike in itertools.groupby(_kinds(frame, place, names, unnamed)):
            segment = range(start, start := start + len(list(alike)))
            segments[place].append(segment)
            kernels.setdefault(kind.name, {}).setdefault(kind, []).append((place, segment))
    return segments, kernels


def _names(recorded: RecordedFrame) -> dict[int, str]:
    """Returns the kernels' names by pipeline.

    A module's label alone would lump all of its entry points together.
    """
    entry_points = defaultdict(set)
    for pipeline in recorded.pipelines.values():
        entry_points[pipeline.label].add(pipeline.entry_point)
    return {
        handle: f"{each.label}: {each.entry_point}"
        if each.label and each.entry_point and len(entry_points[each.label]) > 1
        else each.label or each.entry_point
        for handle, each in recorded.pipelines.items()
    }


def _kinds(
    frame: FrozenFrame, place: int, names: dict[int, str], unnamed: dict[int, str]
) -> Iterator[Kind]:
    recorded = frame.recorded
    step, outline = recorded.steps[place], frame.command_lists[place].outline
    assert outline
    dispatches, label = outline.dispatches, _pass_label(frame, place)
    for index, (handle, workgroups, bind_groups, debug_group) in enumerate(dispatches):
        name = names.get(handle) or (step.names and step.names[index]) or debug_group or label
        name = name or unnamed.setdefault(handle, f"unnamed pipeline {len(unnamed) + 1}")
        # A bind group stays set after the pipeline that needed it.
        used = recorded.pipelines.get(handle, Pipeline()).groups
        groups = [group for at, group in bind_groups.items() if used is None or at in used]
        sizes = list(map(recorded.bound_bytes.get, groups))
        yield Kind(name, handle, workgroups, None if None in sizes else sum(filter(None, sizes)))


def _pass_label(frame: FrozenFrame, place: int) -> str:
    """Returns a pass's label if the pass has only one kernel, which the label then names."""
    descriptor, outline = frame.recorded.steps[place].descriptor, frame.command_lists[place].outline
    alone = outline and len({dispatch.pipeline for dispatch in outline.dispatches}) == 1
    return str((descriptor or {}).get("label") or "") if alone else ""


async def _workgroup_size(frame: FrozenFrame, handle: int) -> Size | None:
    try:
        return size_of(await frame.pipelines.read(handle), {})
    except ReplayError:
        return None


def _shapes(
    frame: FrozenFrame,
    kinds: dict[Kind, Calls],
    sizes: Mapping[int, Size | None],
    time_of: Callable[[Calls], Estimate | None],
) -> tuple[Shape, ...]:
    recorded, pass_label = frame.recorded, functools.cache(functools.partial(_pass_label, frame))
    numbers: dict[int, int] = {}
    shapes = []
    for kind, calls in kinds.items():
        labels: list[str] = []
        sources: set[CodeLocation | None] = set()
        for place, segment in calls:
            outline, owners = frame.command_lists[place].outline, recorded.steps[place].owners
            assert outline
            part = slice(segment.start, segment.stop)
            own = outline.dispatches[part]
            labels += (node_label(recorded, each, pass_label(place), kind.name) for each in own)
            sources.update(recorded.owners[at].source for at in owners[part])
        shapes.append(
            Shape(
                numbers.setdefault(kind.pipeline, len(numbers) + 1),
                kind.workgroups,
                kind.bound_bytes,
                len(labels),
                time_of(calls),
                sizes[kind.pipeline],
                nodes_in(labels),
                tensors_in(kind.name, labels),
                sources.pop() if len(sources) == 1 else None,
            )
        )
    return tuple(sorted(shapes, key=lambda shape: _rank(shape.time)))


def _rank(time: Estimate | None) -> tuple[bool, float]:
    return (False, -time.mean_ms) if time else (True, 0)
