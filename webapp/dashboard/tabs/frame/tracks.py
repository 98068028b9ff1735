"""What the page's thread and the browser's GPU process did in one frame, as bars."""

from collections.abc import Iterator
from typing import NamedTuple

from pyengine.analysis.hitches.window import Window
from pyengine.analysis.lanes.bars import StackBar, stack_bars
from pyengine.analysis.lanes.threads import SampledThread
from pyengine.analysis.lanes.timeline import Lanes
from pyengine.analysis.startup.pipelines import IN_BACKGROUND
from pyengine.analysis.stream_history import StreamHistory
from pyengine.capture.contents import Hitch
from pyengine.capture.model import RawFrame
from pyengine.capture.tracks import SpanKind
from pyengine.present.lanes import function_name
from pyengine.present.units import duration
from webapp.dashboard.tabs.frame.bar import Bar

_MOST_ROWS, _MOST_BARS = 5, 2000
#: As in `static/css/views.css`.
_OWN, _LIBRARY, _GARBAGE, _BROWSER = "#f5b453", "#a9bfdc", "#f08ca0", "#b596f0"
_NATIVE, _COMPILE = "#b9bec7", "#ffc857"


class Tracked(NamedTuple):
    """A frame's bars by the title of their lane. Their times count as its `cpu_start_ms` does."""

    bars: dict[str, list[Bar]]
    #: If the frame came late.
    hitch: Hitch | None = None

    @property
    def size(self) -> int:
        """How many bars there are."""
        return sum(map(len, self.bars.values()))


def tracked(lanes: Lanes, stream: StreamHistory, raw: RawFrame) -> Tracked:
    """Returns the bars until the next frame. A hitch's begin with the work that made it late."""
    origin_ms = stream.info.cpu_origin_ms
    start_ms, after = origin_ms + raw.cpu_start_ms, stream.frame(raw.number + 1)
    end_ms = origin_ms + after.raw.cpu_start_ms if after else start_ms + (raw.cpu_encode_ms or 0)
    hitch = next((each for each in stream.hitches if each.frame == raw.number), None)
    sampled_ms = start_ms, end_ms
    if hitch and raw.number in (each.number for each in hitch.frames):
        window = Window(hitch, stream.info)
        sampled_ms = window.start_ms, window.end_ms
        start_ms, end_ms = window.start_ms, max(end_ms, window.reach_ms)
    thread = lanes.thread_during(stream.info, *sampled_ms)
    found = {
        "JavaScript": list(_script(thread, start_ms, end_ms, origin_ms)) if thread else [],
        "Browser": list(_browser(lanes, start_ms, end_ms, origin_ms)),
    }
    return Tracked({title: bars[:_MOST_BARS] for title, bars in found.items() if bars}, hitch)


def _script(
    thread: SampledThread, start_ms: float, end_ms: float, origin_ms: float
) -> Iterator[Bar]:
    """Yields the bars of a thread's functions.

    An engine's stacks are deep, so of its functions only those that the user calls are drawn.
    """
    #: The callers of the bar at hand, each with the number of rows taken down to it.
    callers: list[tuple[StackBar, int]] = []
    for bar in sorted(stack_bars(thread, start_ms, end_ms), key=lambda b: (b.start_ms, b.depth)):
        del callers[bar.depth :]
        row = callers[-1][1] if callers else 0
        is_drawn = bar.function.own or not callers or callers[-1][0].function.own
        callers.append((bar, row + is_drawn))
        place, name = bar.function.location, function_name(bar.function.location)
        if is_drawn and row < _MOST_ROWS and name != "(program)":
            color = _OWN if bar.function.own else _LIBRARY if place.file else _NATIVE
            color = _GARBAGE if name == "(garbage collector)" else color
            detail = f"{duration(bar.end_ms - bar.start_ms)}, sampled every "
            detail += duration(thread.interval_ms) + (f", at {place}" if place.file else "")
            yield Bar(name, bar.start_ms - origin_ms, bar.end_ms - origin_ms, row, color, detail)


def _browser(lanes: Lanes, start_ms: float, end_ms: float, origin_ms: float) -> Iterator[Bar]:
    for row, kind in enumerate((SpanKind.WEBGPU, SpanKind.COMPILE)):
        for span in lanes.spans(kind, start_ms, end_ms):
            if span.name != IN_BACKGROUND:
                name = f"{span.name} {span.label}".strip() or "WebGPU calls"
                left_ms, detail = span.start_ms - origin_ms, duration(span.duration_ms)
                detail += "" if span.cpu_ms is None else f", CPU {duration(span.cpu_ms)}"
                color = _COMPILE if row else _BROWSER
                yield Bar(name, left_ms, left_ms + span.duration_ms, row, color, detail)
