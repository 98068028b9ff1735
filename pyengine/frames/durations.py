"""The times within one frame, in whole nanoseconds. A missing time is None.

`after_ns` is the frame's `earlier_end_ns`: the time until then belongs to the frames before.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pyengine.capture.model import PassInfo
from pyengine.frames.validity import Span

Spans = Sequence[Span | None]


# Not frozen: an export makes millions, and frozen ones take three times as long to build.
@dataclass(slots=True)
class PassTimes:
    """The times of one pass or region within its frame."""

    begin_ns: int
    end_ns: int
    #: TOP to EOP: the end minus the pass's own begin.
    duration_ns: int
    #: The end minus the latest end before it.
    eop_to_eop_ns: int
    #: The end minus the later of its own begin and the latest end before it.
    cost_ns: int
    idle_before_ns: int
    #: It began before an earlier pass had ended.
    overlaps: bool


@dataclass(frozen=True, slots=True)
class FrameTotals:
    """A frame's passes together: their union, their sum, their span and the idle time."""

    begin_ns: int
    #: The length of the union of the passes, from where earlier frames ended.
    total_ns: int
    sum_ns: int
    span_ns: int
    idle_ns: int


def costs_ns(spans: Spans, after_ns: int = 0) -> list[int | None]:
    """Returns each pass's duration without the time up to the latest end before it."""
    costs: list[int | None] = []
    latest = after_ns
    for span in spans:
        if span is None:
            costs.append(None)
            continue
        begin, end = span
        if end > latest:
            costs.append(end - (begin if begin > latest else latest))
            latest = end
        else:
            costs.append(0)
    return costs


def total_ns(spans: Spans, after_ns: int = 0) -> int | None:
    """The length of the union of the spans: in order of begin, their costs add up to it."""
    ordered = sorted(filter(None, spans))
    return sum(filter(None, costs_ns(ordered, after_ns))) if ordered else None


def frame_totals(spans: Spans, after_ns: int = 0) -> FrameTotals | None:
    """Returns the totals of a frame's passes, or None if none has a time."""
    total = total_ns(spans, after_ns)
    if total is None:
        return None
    begins, ends = zip(*filter(None, spans), strict=True)
    span = max(ends) - min(begins)
    idle = max(0, max(ends) - max(min(begins), after_ns)) - total
    return FrameTotals(min(begins), total, sum(ends) - sum(begins), span, idle)


def pass_times(spans: Spans, after_ns: int = 0) -> list[PassTimes | None]:
    """Returns the times of each pass, with None for one that has no span."""
    times: list[PassTimes | None] = []
    latest: int | None = None
    for span, cost in zip(spans, costs_ns(spans, after_ns), strict=True):
        if span is None or cost is None:
            times.append(None)
            continue
        begin, end = span
        before = max(begin, after_ns) if latest is None else latest
        times.append(
            PassTimes(
                begin_ns=begin,
                end_ns=end,
                duration_ns=end - begin,
                eop_to_eop_ns=max(0, end - before),
                cost_ns=cost,
                idle_before_ns=max(0, begin - before),
                overlaps=begin < before,
            )
        )
        latest = max(before, end)
    return times


def names_by_label(passes: Sequence[PassInfo]) -> dict[str, str]:
    """Returns the names of the passes that have plain ones, by what their engine calls them."""
    if not any(info.label for info in passes):
        return {}
    labels = distinct_names([PassInfo(info.label or info.name) for info in passes])
    return {old: new for old, new in zip(labels, distinct_names(passes), strict=True) if old != new}


def distinct_names(passes: Sequence[PassInfo]) -> tuple[str, ...]:
    """A name for each pass that no other in the frame has: `blur`, `blur #2`, and so on."""
    labels = tuple(info.name for info in passes)
    taken = set(labels)
    if len(taken) == len(labels):
        return labels
    seen: Counter[str] = Counter()
    names = []
    for info in passes:
        name = info.name
        seen[name] += 1
        if seen[name] > 1:
            while (name := f"{info.name} #{seen[info.name]}") in taken:
                seen[info.name] += 1
            taken.add(name)
        names.append(name)
    return tuple(names)
