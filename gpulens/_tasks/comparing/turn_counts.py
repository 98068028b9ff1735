"""Keeps the first frames of one side of a comparison, for its counts and its memory."""

import copy
from collections.abc import Sequence

from pyengine.analysis.run_summary import by_shape
from pyengine.analysis.runs import Run, find_runs
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.usage import page_usage
from pyengine.analysis.usage.counts import typical
from pyengine.capture.model import RawFrame
from pyengine.capture.usage import Fault
from pyengine.compare.figures import Figures, read_figures
from pyengine.frames.validity import CheckedFrame
from pyengine.protocol import Frames, Marks, Report, StreamOpened

_MOST_FRAMES = 2000


class TurnCounts:
    """Keeps a side's first frames, for its counts and memory."""

    def __init__(self, run_name: str) -> None:
        self._run_name = run_name
        self._streams: dict[str, StreamHistory] = {}

    @property
    def frames(self) -> list[RawFrame]:
        """The frames of the busiest stream."""
        busiest = max((stream.frames for stream in self._streams.values()), key=len, default=[])
        return [frame.raw for frame in busiest]

    def feed(self, report: Report, taken: list[CheckedFrame]) -> None:
        """Takes in a report, of whose frames the recorder kept `taken`."""
        if isinstance(report, StreamOpened):
            self._streams.setdefault(report.stream.id, StreamHistory(report.stream))
        elif isinstance(report, Frames | Marks) and (stream := self._streams.get(report.stream)):
            room = _MOST_FRAMES - len(stream.frames)
            stream.extend(taken[:room])
            stream.marks.extend(report.marks if room and isinstance(report, Marks) else ())

    def figures(self, frames: int, usual: Sequence[Run], faults: list[Fault] | None) -> Figures:
        """Returns the figures of every device, while the busiest made `frames` frames.

        `usual` is empty without runs.
        """
        streams = self._first(frames)
        main = max(streams, key=lambda stream: len(stream.frames))
        runs = find_runs(streams, self._run_name) if usual else []
        counted = [frame.raw for frame in main.frames]
        own = typical([run.frames for run in usual] or ([frame] for frame in counted))
        if runs:
            counted = [frame for run in by_shape(runs)[0] for frame in run.frames]
        counts = page_usage.with_other_devices(own, page_usage.other_devices(counted, streams))
        return read_figures(counts, page_usage.page_memory(main, streams, runs), faults)

    def _first(self, count: int) -> list[StreamHistory]:
        """Copies that end when the first of the streams has made so many frames and goes on."""
        streams = [copy.copy(stream) for stream in self._streams.values()]
        longer = [each for each in streams if len(each.frames) > min(count, _MOST_FRAMES - 1)]
        if count and longer:
            end_ms = min(_time_ms(stream, stream.frames[count - 1]) for stream in longer)
            for stream in streams:
                stream.frames = [f for f in stream.frames[:count] if _time_ms(stream, f) <= end_ms]
        return streams


def _time_ms(stream: StreamHistory, frame: CheckedFrame) -> float:
    return stream.info.cpu_origin_ms + frame.raw.cpu_start_ms
