"""Where each bar of the timeline goes. Times are milliseconds from the frame's first begin."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pyengine.capture.model import CpuEventKind, RawFrame, WorkKind
from pyengine.frames.timeline import Alignment, assign_lanes
from pyengine.present import units
from webapp.dashboard.shell import theme
from webapp.dashboard.tabs.frame.bar import Bar
from webapp.dashboard.tabs.frame.events import Event, durations

_MAX_ROWS = 8
_CPU_COLORS = {
    CpuEventKind.PIPELINE: theme.WARNING,
    CpuEventKind.UPLOAD: "#9ad1b8",
    CpuEventKind.READBACK: "#c7b3ec",
}


@dataclass(slots=True)
class Lanes:
    """The timeline's bars, and the title of each lane."""

    titles: list[str] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)

    def add(self, title: str, rows: int = 1) -> int:
        """Adds a title with this many lanes, and returns the index of the first."""
        first = len(self.titles)
        self.titles += [title, *[""] * (rows - 1)]
        return first


def lay_out(
    events: Sequence[Event],
    raw: RawFrame | None,
    origin_ns: int,
    alignment: Alignment | None,
    tracked: Mapping[str, list[Bar]],
    *,
    expanded: bool,
) -> Lanes:
    """Returns lanes for the regions, each kind of pass, the CPU and what is `tracked` of it.

    `expanded` adds each pass's own span, stacked where passes overlap.
    """
    lanes = Lanes()
    timed = [(row, event, event.times) for row, event in enumerate(events) if event.times]

    def place(row: int, begin_ns: int, end_ns: int, lane: int, *, faint: bool = False) -> None:
        event = events[row]
        left, right = (begin_ns - origin_ns) / 1e6, (end_ns - origin_ns) / 1e6
        bar = Bar(event.name, left, right, lane, event.color, durations(event), row, faint)
        lanes.bars.append(bar)

    regions = [item for item in timed if item[1].info is None and item[1].depth < _MAX_ROWS]
    if regions:
        first = lanes.add("Regions", 1 + max(event.depth for _, event, _ in regions))
        for row, event, times in regions:
            place(row, times.begin_ns, times.end_ns, first + event.depth)

    passes = [(row, event.info.kind, times) for row, event, times in timed if event.info]
    kind_lanes = {kind: lanes.add(kind.title()) for kind in WorkKind}
    for row, kind, times in passes:
        busy_ns = times.end_ns - times.cost_ns
        if times.idle_before_ns:
            place(row, times.end_ns - times.eop_to_eop_ns, busy_ns, kind_lanes[kind], faint=True)
        place(row, busy_ns, times.end_ns, kind_lanes[kind])

    if expanded:
        spans = [(times.begin_ns, times.end_ns) for _, _, times in passes]
        stacked = [min(lane or 0, _MAX_ROWS - 1) for lane in assign_lanes(spans)]
        first = lanes.add("Execution Duration", 1 + max(stacked, default=0))
        for (row, _, _), span, lane in zip(passes, spans, stacked, strict=True):
            place(row, *span, first + lane)

    if raw and (alignment or tracked):
        origin_ms = alignment.cpu_ms(origin_ns) if alignment else raw.cpu_start_ms
        _add_cpu_lane(lanes, raw, origin_ms)
        for title, bars in tracked.items():
            first = lanes.add(title, 1 + max(bar.lane for bar in bars))
            for bar in bars:
                left, right = bar.left_ms - origin_ms, bar.right_ms - origin_ms
                lanes.bars.append(replace(bar, left_ms=left, right_ms=right, lane=first + bar.lane))
    return lanes


def _add_cpu_lane(lanes: Lanes, raw: RawFrame, origin_ms: float) -> None:
    lane = lanes.add("CPU (estimated)", 2 if raw.cpu_events else 1)
    if raw.cpu_encode_ms is not None:
        left = raw.cpu_start_ms - origin_ms
        detail = f"CPU {units.duration(max(0, raw.cpu_encode_ms - raw.cpu_idle_ms))}"
        detail += f", idle {units.duration(raw.cpu_idle_ms)}" if raw.cpu_idle_ms else ""
        detail += ", slowed by its recording for a replay" if raw.recorded_for_replay else ""
        lanes.bars.append(Bar("encode", left, left + raw.cpu_encode_ms, lane, theme.MUTED, detail))
    for event in raw.cpu_events:
        left = event.start_ms - origin_ms
        detail = f"CPU {units.duration(event.duration_ms)}" if event.timed else "not timed"
        detail += f", {event.count:,} calls" if event.count > 1 else ""
        detail += f", {event.size_bytes:,} bytes" if event.size_bytes else ""
        name, color = f"{event.kind}: {event.name}", _CPU_COLORS[event.kind]
        lanes.bars.append(Bar(name, left, left + event.duration_ms, lane + 1, color, detail))
