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
    """A count that may be exact, known only between bounds, or not recorded."""

    #: None if it was not recorded.
    least: float | None = None
    #: False if it may be more than `least`, as when indirect calls add what only the GPU knows.
    exact: bool = True
    #: How much more it may be, if it is not exact.
    most_extra: float = math.inf
    #: How much more the arguments of its direct calls come to: a strip may have restarts.
    direct_extra: float = 0

    @classmethod
    def between(cls, least: float, most: float, direct: float | None = None) -> "Count":
        """Returns the count with these bounds, which is exact if they are equal."""
        if least == most:
            return cls(least)
        return cls(least, False, most - least, 0 if direct is None else direct - least)

    @property
    def value(self) -> float | None:
        """The count if it is exact, or else None."""
        return self.least if self.exact else None

    @property
    def most(self) -> float:
        """The upper bound, which is infinite if nothing bounds the count."""
        return (
            math.inf if self.least is None else self.least + (0 if self.exact else self.most_extra)
        )

    @property
    def direct(self) -> float:
        """What the arguments of the direct calls come to."""
        return (self.least or 0) + self.direct_extra


Counts = dict[str, Count]


def of_pass(info: PassInfo) -> Counts:
    """Returns a pass's draws, triangles and dispatches."""
    return {
        "draws": _draws(info),
        "triangles": _triangles(info),
        "dispatches": Count(info.dispatches),
    }


def _draws(info: PassInfo) -> Count:
    if not info.uncounted_draws:
        return Count(info.draws)
    if not info.uncounted_calls:
        # An older capture does not say which of its indirect draws those were.
        return Count(info.draws - info.indirect_draws, False)
    known = info.draws - info.uncounted_calls
    return Count.between(known, known + info.most_uncounted_draws)


def _triangles(info: PassInfo) -> Count:
    direct = info.triangles if info.kind is WorkKind.GRAPHICS else 0
    if direct is None:
        return Count(None, not info.indirect_draws)
    most = math.inf if info.indirect_draws else direct
    return Count.between(max(0, direct - info.indexed_strip_triangles), most, direct)


def added(parts: Sequence[Counts]) -> Counts:
    """Returns each count of the first part, plus those of the others that were recorded."""
    return {
        key: _sum([first, *(part[key] for part in parts[1:] if part[key].least is not None)])
        for key, first in parts[0].items()
    }


def typical(groups: Iterable[Sequence[RawFrame]]) -> Counts:
    """Returns the medians of each group of frames' sums. Groups with a loss are left out."""
    whole = [group for group in groups if not any(frame.lost for frame in group)]
    layouts = {id(frame.passes): frame.passes for group in whole for frame in group}
    by_layout = {}
    for identity, layout in layouts.items():
        each = list(map(of_pass, layout))
        by_layout[identity] = {key: _sum(counts[key] for counts in each) for key in IN_PASSES}
    samples: dict[str, Counter[Count]] = {key: Counter() for key in (*IN_PASSES, *IN_USAGE)}
    for group, times in _alike(whole, "passes"):
        for key in IN_PASSES:
            samples[key][_sum(by_layout[id(frame.passes)][key] for frame in group)] += times
    for group, times in _alike(whole, "usage"):
        for key in IN_USAGE:
            samples[key][_sum(Count(getattr(f.usage, key, None)) for f in group)] += times
    return {key: _median(counts) for key, counts in samples.items()}


def _alike(groups: list[Sequence[RawFrame]], field: str) -> list[tuple[Sequence[RawFrame], int]]:
    """One of each set of groups whose frames share this field's objects, and the set's size."""
    keys = [tuple([id(getattr(frame, field)) for frame in group]) for group in groups]
    examples = dict(zip(keys, groups, strict=True))
    return [(examples[key], times) for key, times in Counter(keys).items()]


def by_pass(frames: Iterable[RawFrame]) -> dict[str, Counts]:
    """Returns each pass's median counts for one time that it ran, by its summary's name."""
    layouts = [frame.passes for frame in frames if not frame.lost]
    uses = Counter(map(id, layouts))
    samples: defaultdict[str, dict[str, Counter[Count]]] = defaultdict(lambda: defaultdict(Counter))
    for key, layout in {id(layout): layout for layout in layouts}.items():
        for name, info in zip(distinct_names(layout), layout, strict=True):
            for figure, count in of_pass(info).items():
                samples[name][figure][count] += uses[key]
    return {name: {k: _median(c) for k, c in each.items()} for name, each in samples.items()}


def _sum(counts: Iterable[Count]) -> Count:
    least = most = direct = 0.0
    for count in counts:
        if count.least is None:
            return count
        least, most, direct = least + count.least, most + count.most, direct + count.direct
    return Count.between(*map(_plain, (least, most, direct)))


def _median(counts: Counter[Count]) -> Count:
    """Returns the median count, which is exact if no value of the unknown counts could move it."""
    known: list[tuple[float, float, float]] = []
    for count, times in counts.items():
        if count.least is not None:
            known += [(count.least, count.most, count.direct)] * times
    if not known:
        return Count()
    columns = zip(*known, strict=True)
    return Count.between(*(_plain(statistics.median(column)) for column in columns))


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else number
