"""One frame laid out in time: its tree of regions, its lanes, and its place on the CPU's clock."""

import heapq
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pyengine.capture.model import LostReason, PassInfo
from pyengine.frames.clock import Readings, has_jumped
from pyengine.frames.durations import PassTimes, Spans, distinct_names, pass_times
from pyengine.frames.validity import CheckedFrame

#: Regions nested deeper than this count as part of the one around them.
MAX_REGION_DEPTH = 32


@dataclass(slots=True)
class PassEvent:
    """A pass in a frame's timeline, with its times or the reason that it has none."""

    #: Its place in the frame's passes.
    index: int
    name: str
    info: PassInfo
    times: PassTimes | None
    lost: LostReason | None


@dataclass(frozen=True, slots=True)
class Region:
    """A named group of consecutive passes in a frame's timeline."""

    name: str
    depth: int
    children: "list[Region | PassEvent]"
    #: From its earliest begin to its latest end. Cost and EOP to EOP are its passes' added up.
    times: PassTimes | None
    #: Every pass in it has a time.
    complete: bool


def pass_events(frame: CheckedFrame) -> list[PassEvent]:
    """Returns the frame's passes in submit order, each under a name of its own."""
    raw = frame.raw
    all_times = pass_times(frame.spans, frame.earlier_end_ns)
    rows = zip(distinct_names(raw.passes), raw.passes, all_times, strict=True)
    return [
        PassEvent(index, name, info, times, raw.lost or frame.lost.get(index))
        for index, (name, info, times) in enumerate(rows)
    ]


def event_tree(frame: CheckedFrame) -> list[Region | PassEvent]:
    """The frame's passes in submit order, grouped into their nested regions."""
    return _group(pass_events(frame), 0)


def walk(
    tree: Sequence[Region | PassEvent], depth: int = 0
) -> Iterator[tuple[int, Region | PassEvent]]:
    """Every node with its depth, each region before what it holds."""
    for node in tree:
        yield depth, node
        if isinstance(node, Region):
            yield from walk(node.children, depth + 1)


def _group(events: list[PassEvent], depth: int) -> list[Region | PassEvent]:
    nodes: list[Region | PassEvent] = []
    for name, group in itertools.groupby(events, lambda e: e.info.regions[depth : depth + 1]):
        inside = list(group)
        if not name or depth == MAX_REGION_DEPTH:
            nodes += inside
            continue
        times = [event.times for event in inside if event.times]
        children = _group(inside, depth + 1)
        nodes.append(Region(name[0], depth, children, _combine(times), len(times) == len(inside)))
    return nodes


def _combine(times: list[PassTimes]) -> PassTimes | None:
    if not times:
        return None
    begin, end = min(t.begin_ns for t in times), max(t.end_ns for t in times)
    return PassTimes(
        begin_ns=begin,
        end_ns=end,
        duration_ns=end - begin,
        eop_to_eop_ns=sum(t.eop_to_eop_ns for t in times),
        cost_ns=sum(t.cost_ns for t in times),
        idle_before_ns=times[0].idle_before_ns,
        overlaps=times[0].overlaps,
    )


def assign_lanes(spans: Spans) -> list[int | None]:
    """Returns the lowest lane that is free at each span's begin, so that none overlap."""
    lanes: list[int | None] = [None] * len(spans)
    ordered = sorted((span, index) for index, span in enumerate(spans) if span)
    for (_, index), lane in zip(ordered, lanes_in_order(span for span, _ in ordered), strict=True):
        lanes[index] = lane
    return lanes


def lanes_in_order(spans: Iterable[tuple[float, float]]) -> Iterator[int]:
    """Yields the lowest free lane for each span. The spans must be sorted."""
    busy: list[tuple[float, int]] = []
    free: list[int] = []
    for begin, end in spans:
        while busy and busy[0][0] <= begin:
            heapq.heappush(free, heapq.heappop(busy)[1])
        lane = heapq.heappop(free) if free else len(busy)
        heapq.heappush(busy, (end, lane))
        yield lane


@dataclass(frozen=True, slots=True)
class Alignment:
    """An estimate of where GPU time lies on the CPU's clock. WebGPU offers no calibration."""

    gpu_anchor_ns: int
    cpu_anchor_ms: float

    def cpu_ms(self, gpu_ns: int) -> float:
        """Returns where a GPU timestamp lies on the CPU's clock."""
        return self.cpu_anchor_ms + (gpu_ns - self.gpu_anchor_ns) / 1e6


def split_at_jumps(frames: Sequence[CheckedFrame]) -> list[list[CheckedFrame]]:
    """Splits frames wherever the GPU's clock jumped. Each part needs its own alignment."""
    parts: list[list[CheckedFrame]] = [[]]
    before = None
    for frame in frames:
        if extent := frame.extent:
            when = Readings(*extent, frame.raw.cpu_start_ms, frame.raw.cpu_read_ms)
            if before and has_jumped(before, when):
                parts.append([])
            before = when
        parts[-1].append(frame)
    return parts


def align(frames: Sequence[CheckedFrame]) -> Alignment | None:
    """Place the GPU's work as early as it can be without any frame preceding its own submit.

    The two clocks drift apart, so to show one frame, give the frames around it.
    """
    anchor = None
    earliest = []
    for frame in frames:
        spans = [span for span in (frame.extent, frame.markers) if span]
        if not spans:
            continue
        raw, begin = frame.raw, min(spans)[0]
        anchor = anchor or begin
        submit_ms = raw.cpu_start_ms if raw.cpu_submit_ms is None else raw.cpu_submit_ms
        earliest.append(submit_ms - (begin - anchor) / 1e6)
    return None if anchor is None else Alignment(anchor, max(earliest))
