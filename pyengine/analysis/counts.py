"""What a frame asks of WebGPU, counted. Unlike times, counts are the same on any GPU."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyengine.capture.model import PassInfo, RawFrame, WorkKind
from pyengine.frames.durations import distinct_names

IN_PASSES = ("draws", "triangles", "dispatches")
IN_USAGE = ("upload_bytes", "pipelines_created", "bind_groups_created", "resources_created")


class Count(NamedTuple):
    #: None if it was not recorded.
    least: float | None = None
    #: False if indirect calls add what only the GPU knows.
    exact: bool = True

    @property
    def value(self) -> float | None:
        return self.least if self.exact else None


Counts = dict[str, Count]


def of_pass(info: PassInfo) -> Counts:
    triangles = info.triangles if info.kind is WorkKind.GRAPHICS else 0
    return {
        "draws": Count(info.draws - info.indirect_draws, False)
        if info.uncounted_draws
        else Count(info.draws),
        "triangles": Count(triangles, not info.indirect_draws),
        "dispatches": Count(info.dispatches),
    }


def typical(runs: Iterable[Sequence[RawFrame]]) -> Counts:
    """The medians of what each run of frames adds up to. One with a lost frame is left out."""
    by_layout: dict[int, Counts] = {}
    samples: dict[str, list[Count]] = {key: [] for key in (*IN_PASSES, *IN_USAGE)}
    for run in runs:
        if any(frame.lost for frame in run):
            continue
        for frame in run:
            if id(frame.passes) not in by_layout:
                each = list(map(of_pass, frame.passes))
                by_layout[id(frame.passes)] = {k: _sum(c[k] for c in each) for k in IN_PASSES}
        for key in IN_PASSES:
            samples[key].append(_sum(by_layout[id(frame.passes)][key] for frame in run))
        for key in IN_USAGE:
            samples[key].append(_sum(Count(getattr(f.usage, key, None)) for f in run))
    return {key: _median(Counter(counts)) for key, counts in samples.items()}


def by_pass(frames: Iterable[RawFrame]) -> dict[str, Counts]:
    """The medians for one run of each pass, under the names that a summary gives them."""
    layouts = [frame.passes for frame in frames if not frame.lost]
    uses = Counter(map(id, layouts))
    samples: defaultdict[str, dict[str, Counter[Count]]] = defaultdict(lambda: defaultdict(Counter))
    for key, layout in {id(layout): layout for layout in layouts}.items():
        for name, info in zip(distinct_names(layout), layout, strict=True):
            for figure, count in of_pass(info).items():
                samples[name][figure][count] += uses[key]
    return {name: {k: _median(c) for k, c in each.items()} for name, each in samples.items()}


def _sum(counts: Iterable[Count]) -> Count:
    total, exact = 0.0, True
    for count in counts:
        if count.least is None:
            return count
        total, exact = total + count.least, exact and count.exact
    return Count(total, exact)


def _median(counts: Counter[Count]) -> Count:
    """Exact if no value of the unknown counts could move it."""
    lows: list[float] = []
    highs: list[float] = []
    for (least, exact), times in counts.items():
        if least is not None:
            lows += [least] * times
            highs += [least if exact else math.inf] * times
    if not lows:
        return Count()
    low = statistics.median(lows)
    return Count(int(low) if low == int(low) else low, low == statistics.median(highs))
