"""The slices of a trace that come from the page's threads and from the browser's own trace."""

import functools
import json
from collections import Counter, defaultdict
from collections.abc import Iterator

from pyengine.analysis.export.slices import Slice, slice_between
from pyengine.analysis.lanes.bars import stack_bars
from pyengine.analysis.lanes.threads import SampledThread
from pyengine.analysis.lanes.timeline import Lanes
from pyengine.capture import codec
from pyengine.capture.stack import LocatedFrame
from pyengine.capture.tracks import SpanKind, SparseSamples, tracks_of

#: The track of each kind of span. The first two are in the GPU process.
_TRACKS: dict[str, str] = {
    SpanKind.WEBGPU: "Browser: WebGPU calls",
    SpanKind.COMPILE: "Browser: compiling",
    SpanKind.ANIMATION: "Animation callbacks",
    SpanKind.GC: "Garbage collection",
    SpanKind.LAYOUT: "Style, layout and paint",
    SpanKind.STALL: "Held up by the browser",
}


class LaneSlices:
    """The tracks of a recording's samples and browser traces."""

    def __init__(self, lanes: Lanes) -> None:
        self._traces = lanes.traces
        self._threads = [
            *lanes.threads,
            *map(SampledThread, tracks_of(lanes.other_tracks, SparseSamples)),
        ]

    def starts_ms(self) -> Iterator[float]:
        """Yields moments, of which the earliest is the start of the first slice."""
        yield from (float(each.edges_ms[0]) for each in self._threads)
        yield from (t.start_ms + span.start_ms for t in self._traces for span in t.spans())

    def stacks(self, zero_ms: float) -> dict[str, list[Slice]]:
        """Returns a track for each thread, where a function's slice holds its callees'."""
        names: dict[str, str] = {}
        kinds: Counter[str] = Counter()
        tracks = defaultdict(list)
        for sampled in self._threads:
            thread = sampled.thread
            if thread.id not in names:
                kinds[thread.kind] += 1
                number = f" {kinds[thread.kind]}" if kinds[thread.kind] > 1 else ""
                names[thread.id] = f"JavaScript (sampled): {thread.kind}{number}"
            describe = functools.cache(_described)
            # A viewer nests slices of the same extent in the order in which they come.
            for bar in sorted(stack_bars(sampled), key=lambda bar: (bar.start_ms, bar.depth)):
                between = bar.start_ms - zero_ms, bar.end_ms - zero_ms
                tracks[names[thread.id]].append(slice_between(*between, *describe(bar.function)))
        return tracks

    def spans(self, zero_ms: float) -> dict[str, list[Slice]]:
        """Returns a track for each kind of span that this release knows."""
        tracks: dict[str, list[Slice]] = {name: [] for name in _TRACKS.values()}
        for trace in self._traces:
            for span in (each for each in trace.spans() if each.kind in _TRACKS):
                start_ms = trace.start_ms + span.start_ms - zero_ms
                name = json.dumps(": ".join(filter(None, (span.name or span.kind, span.label))))
                args = codec.dump_json({} if span.cpu_ms is None else {"cpu_ms": span.cpu_ms})
                item = slice_between(start_ms, start_ms + span.duration_ms, name, args)
                tracks[_TRACKS[span.kind]].append(item)
        return tracks


def _described(function: LocatedFrame) -> tuple[str, str]:
    """Returns a function's name and arguments, as `Slice` has them."""
    place = function.location
    args = {"source": str(place), "own": function.own} if place.file else {}
    return json.dumps(place.function or "(anonymous)"), codec.dump_json(args)
