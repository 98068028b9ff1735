"""Experiments on many alike passes, which are small alone and large together."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

from pyengine.grouping import grouped
from pyengine.measurements.why import settings
from pyengine.measurements.why.saved import Evidence, Fix, Kind
from pyengine.measurements.why.waste.bound import bindings
from pyengine.measurements.why.waste.spread import Change, replacing
from pyengine.replay.frame import COMPUTE, RENDER, Call
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.outline import Outline
from pyengine.replay.rewrites.outputs import targets_drawn
from pyengine.replay.targets import LOADS, STORES, Members
from pyengine.replay.trial import Trial

FEWEST_ALIKE = 8
# Of the frame, for a family.
_LARGE_SHARE = 0.25
# A pass that takes more of its family's time is not small alone.
_MOST_OF_FAMILY = 0.25
# A filter that spreads over half the pixels reaches as far in a quarter of the steps.
_FEWER_STEPS = 4


def families(frame: FrozenFrame, pass_ms: Sequence[float], tiny_ms: float) -> list[list[int]]:
    """Returns the groups of alike passes that take a large part of the frame.

    Compute passes are alike if they take under `tiny_ms`, since only merging is tried on them.
    """

    def shape(index: int) -> Hashable:
        info = frame.passes[index]
        targets = tuple((a.format, a.width, a.height, a.canvas) for a in info.attachments)
        return targets, info.draws, info.triangles

    def pipelines(index: int) -> Hashable:
        return _pipelines(frame, index)

    drawing = [i for i, step in enumerate(frame.steps) if step.on == RENDER]
    found = []
    for alike in _grouped(drawing, shape):
        # The pass that draws what a chain filters has the chain's shape.
        uses = Counter(map(pipelines, alike))
        repeated = [index for index in alike if uses[pipelines(index)] > 1]
        found.append(repeated if len(repeated) >= FEWEST_ALIKE else alike)
    found += _grouped(sorted(set(drawing).difference(*found)), pipelines)
    found.append([i for i, s in enumerate(frame.steps) if s.on == COMPUTE and pass_ms[i] < tiny_ms])

    def total_ms(indices: Iterable[int]) -> float:
        return sum(pass_ms[index] for index in indices)

    most_ms = [_MOST_OF_FAMILY * total_ms(each) for each in found]
    small = ([i for i in each if pass_ms[i] <= ms] for each, ms in zip(found, most_ms, strict=True))
    return [
        each
        for each in small
        if len(each) >= FEWEST_ALIKE and total_ms(each) >= _LARGE_SHARE * sum(pass_ms)
    ]


async def smaller(
    frame: FrozenFrame, family: Sequence[int], cleanup: contextlib.ExitStack
) -> list[Change]:
    """Returns the change to half the size, which shortens a repeated filter as well."""
    infos = [frame.passes[index] for index in family]
    if frame.steps[family[0]].on != RENDER or any(a.canvas for i in infos for a in i.attachments):
        return []
    trials: dict[int, Trial | None] = {
        **settings.scaled_together(frame, family, (0.5, 0.5), cleanup)
    }
    if len(trials) < len(family):
        return []
    kept = len(family)
    if await _is_repeated_filter(frame, family):
        kept = -(-kept // _FEWER_STEPS)
        trials |= dict.fromkeys(family[kept:])
    size = max((a.width, a.height) for info in infos for a in info.attachments)
    fix = Fix.FEWER if kept < len(family) else Fix.HALVED
    evidence = Evidence(size=size, passes=len(family), passes_after=kept, fix=fix)
    return [Change(Kind.PASSES, family[0], None, evidence, family, replacing(trials))]


def merged(frame: FrozenFrame, family: Sequence[int]) -> list[Change]:
    """Returns the change that makes one pass of each stretch that could be one."""
    stretches: list[list[int]] = []
    for index in family:
        if stretches and _goes_on(frame, stretches[-1][-1], index):
            stretches[-1].append(index)
        else:
            stretches.append([index])
    if 2 * len(stretches) > len(family):
        return []
    trials: dict[int, Trial | None] = dict.fromkeys(family)
    for stretch in stretches:
        outline = Outline([call for index in stretch for call in _from_fresh_state(frame, index)])
        on, descriptor = frame.steps[stretch[0]].on, _spanning(frame, stretch[0], stretch[-1])
        trials[stretch[0]] = Trial(on, outline.calls, descriptor, None, outline)
    evidence = Evidence(passes=len(family), passes_after=len(stretches), fix=Fix.MERGED)
    return [Change(Kind.PASSES, family[0], None, evidence, family, replacing(trials))]


def _grouped(indices: Iterable[int], key: Callable[[int], Hashable]) -> list[list[int]]:
    return [each for each in grouped(indices, key).values() if len(each) >= FEWEST_ALIKE]


def _pipelines(frame: FrozenFrame, index: int) -> frozenset[Hashable]:
    return frozenset(a[0] for method, a in frame.steps[index].calls if method == "setPipeline")


async def _is_repeated_filter(frame: FrozenFrame, family: Sequence[int]) -> bool:
    """Whether a few pipelines take turns, each reading what the pass before it drew."""
    few = len({_pipelines(frame, index) for index in family}) <= len(family) / _FEWER_STEPS
    if not few or any(frame.passes[index].draws != 1 for index in family):
        return False
    for earlier, index in itertools.pairwise(family):
        outline = frame.command_lists[frame.place(index)].outline
        read = await bindings(frame, outline, [0]) if outline and outline.draws else []
        if not targets_drawn(frame, [earlier]).keys() & {each.resource for each in read}:
            return False
    return True


def _goes_on(frame: FrozenFrame, earlier: int, index: int) -> bool:
    """Whether a pass could be the rest of an earlier one."""
    before, after = frame.targets(earlier), frame.targets(index)
    if frame.place(index) != frame.place(earlier) + 1:
        return False
    if not (before and after):
        return True
    # Inside one pass, a draw may not read what another has stored.
    apart = any(
        frame.steps[each].storage or (frame.steps[each].descriptor or {}).get("occlusionQuerySet")
        for each in (earlier, index)
    )
    loads = all("clear" not in map(attachment.get, LOADS) for attachment in after)

    def layout(attachments: Iterable[dict[str, object]]) -> list[object]:
        flags = ("depthReadOnly", "stencilReadOnly")
        return [(after.view(each), *(bool(each.get(f)) for f in flags)) for each in attachments]

    return loads and not apart and layout(before) == layout(after)


def _spanning(frame: FrozenFrame, first: int, last: int) -> Members | None:
    """The descriptor of a pass that begins as one does and ends as another does."""
    opening, closing = frame.targets(first), frame.targets(last)
    if not (opening and closing):
        return frame.steps[first].descriptor
    begun = {opening.view(attachment): attachment for attachment in opening}

    def joined(ended: Members) -> Members:
        endings = {m: ended[m] for m in (*STORES, "resolveTarget") if m in ended}
        return begun[closing.view(ended)] | endings

    return closing.changed(joined).descriptor


def _from_fresh_state(frame: FrozenFrame, index: int) -> list[Call]:
    """A pass's calls, after those that undo the viewport and scissor of the one before."""
    calls = list(frame.command_lists[frame.place(index)].source)
    if frame.steps[index].on != RENDER:
        return calls
    whole = (0, 0, *settings.bench_of(frame, index).size)
    return [("setViewport", (*whole, 0, 1)), ("setScissorRect", whole), *calls]
