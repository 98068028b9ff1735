"""What is in view: the live history or an opened capture, and a stream, frame and tab of it."""

from collections.abc import Callable

from pyengine.analysis.recorder import Recorder, StreamHistory
from pyengine.analysis.run_summary import RunSummary, summarize_runs
from pyengine.analysis.summary import Summary, summarize
from pyengine.capture.model import StreamCause
from pyengine.frames.validity import CheckedFrame
from pyengine.protocol import Capability, SetPaused
from webapp.dashboard.state.colors import new_colors
from webapp.dashboard.state.cpu import CpuMeter
from webapp.dashboard.state.source import LiveSource
from webapp.dashboard.state.streams import lineage_of, newest_active, source_id

LIVE_FRAMES = 240


class Shown:
    def __init__(self, source: LiveSource, changed: Callable[[], None]) -> None:
        self.live = Recorder(max_frames=LIVE_FRAMES)
        #: A finished recording or an opened file, shown instead of the live history.
        self.opened: Recorder | None = None
        self.opened_name = ""
        self.chosen_stream: str | None = None
        self.selected_frame: int | None = None
        self.tab = "Live"
        self.colors = new_colors()
        self._source, self._changed = source, changed
        self._main: StreamHistory | None = None
        self._summary: tuple[object, Summary] | None = None
        self._runs: tuple[object, RunSummary | None] | None = None

    @property
    def recorder(self) -> Recorder:
        return self.opened or self.live

    @property
    def lineage(self) -> list[StreamHistory]:
        """The chosen stream, else a capture's main one, else the newest; and those it runs into."""
        recorder = self.recorder
        chosen = (stream for stream in recorder.streams if stream.info.id == self.chosen_stream)
        default = self._main if self.opened else newest_active(recorder)
        return lineage_of(next(chosen, default), recorder)

    @property
    def history(self) -> StreamHistory | None:
        return next(reversed(self.lineage), None)

    @property
    def stream_id(self) -> str | None:
        """What the source calls the stream in view."""
        return source_id(history) if (history := self.history) else None

    def shows(self, stream_id: str) -> bool:
        return stream_id in map(source_id, self.lineage)

    @property
    def frames(self) -> list[CheckedFrame]:
        frames = [frame for stream in self.lineage for frame in stream.frames]
        return frames if self.opened else frames[-LIVE_FRAMES:]

    @property
    def clock_step_ns(self) -> int | None:
        steps = (stream.clock_step_ns for stream in reversed(self.lineage))
        return next(filter(None, steps), None)

    @property
    def summary(self) -> Summary:
        """The same object until the frames in view change."""
        key = (self.recorder, self.recorder.frame_count, self.history)
        if self._summary is None or self._summary[0] != key:
            longest = self.opened is not None
            self._summary = (key, summarize(self.frames, self.clock_step_ns, longest=longest))
        return self._summary[1]

    @property
    def runs(self) -> RunSummary | None:
        """Those of the stream in view, or of all devices in a capture or where each has one job."""
        history, opened = self.history, self.opened is not None
        if history is None:
            return None
        in_turn = history.info.cause is StreamCause.DEVICE_LOSS
        stream = None if (opened or in_turn) and self.chosen_stream is None else history
        key = (self.recorder, self.recorder.frame_count, history, stream, len(history.marks))
        if self._runs is None or self._runs[0] != key:
            self._runs = (key, summarize_runs(self.recorder, stream=stream, longest=opened))
        return self._runs[1]

    @property
    def meter(self) -> CpuMeter | None:
        """Beside GPU times, only their own stream's. Otherwise that of whichever is drawing."""
        source = self._source
        if self.opened or source.paused:
            return None
        if source.timing_on and self.summary.frames:
            # After a clock reset the source still goes by the id of the stream before it.
            meters = (source.meters.get(stream.info.id) for stream in reversed(self.lineage))
            return next(filter(None, meters), None)
        return next(reversed(source.meters.values()), None)

    def frame(self, number: int | None) -> CheckedFrame | None:
        """None stands for the latest frame that has a time."""
        if number is None:
            return next((f for f in reversed(self.frames) if not f.raw.lost), None)
        found = (stream.frame(number) for stream in reversed(self.lineage))
        return next(filter(None, found), None)

    def inspect(self, number: int) -> None:
        """Open a frame. A source that steps is paused, or the frame would soon roll off."""
        if not self.opened and not self._source.paused and self._source.can(Capability.STEP):
            self._source.send(SetPaused(True))
        self.selected_frame, self.tab = number, "Frame"
        self._changed()

    def open(self, recorder: Recorder, name: str) -> None:
        self.opened, self.opened_name, self._main = recorder, name, recorder.main
        self._look_afresh()

    def back_to_live(self) -> None:
        if self.opened:
            self.opened = None
            self._look_afresh()

    def forget_live(self) -> None:
        self.live = Recorder(max_frames=LIVE_FRAMES)
        if not self.opened:
            self._look_afresh()

    def _look_afresh(self) -> None:
        self.chosen_stream = self.selected_frame = None
        self.colors = new_colors()
        self._changed()
