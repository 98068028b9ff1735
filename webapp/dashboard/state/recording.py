"""Keeps every frame from Record to Stop, and makes the capture that Save writes."""

from collections.abc import Callable

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.capture.contents import Capture
from pyengine.capture.model import Conditions
from pyengine.protocol import Report, SetPaused, SetTiming, StreamOpened
from webapp.dashboard.state.shown import Shown
from webapp.dashboard.state.source import LiveSource


class Recording:
    def __init__(self, source: LiveSource, shown: Shown, changed: Callable[[], None]) -> None:
        #: None unless a recording is under way.
        self.recorder: Recorder | None = None
        self._source, self._shown, self._changed = source, shown, changed

    def start(self) -> None:
        self.recorder = Recorder()
        self.recorder.faults = self._shown.live.faults
        for stream in self._shown.live.streams:
            self.recorder.feed(StreamOpened(stream.info))
        self._shown.back_to_live()
        self._shown.selected_frame = None
        self._source.send(SetTiming(True))
        self._source.send(SetPaused(False))

    def feed(self, report: Report) -> None:
        if self.recorder:
            self.recorder.feed(report)
            if self.recorder.full:
                self.stop()

    def stop(self) -> None:
        recorder, self.recorder = self.recorder, None
        if recorder and recorder.frame_count:
            recorder.conditions = self._conditions(recorder)
            self._shown.open(recorder, "Recording")
        self._changed()

    def capture(self) -> Capture:
        """What is in view, ready to save."""
        if self._shown.opened:
            return self._shown.opened.capture()
        recorder = self.recorder or self._shown.live
        return recorder.capture(self._conditions(recorder))

    def _conditions(self, recorder: Recorder) -> Conditions:
        """Those of its headline level, which a report of it would show."""
        main = recorder.main
        if main is None or not main.frames:
            return self._source.conditions_of(None)
        level = summarize(main.frames, main.clock_step_ns, longest=True).headline
        return self._source.conditions_of(main.frames[level.rows.start])
