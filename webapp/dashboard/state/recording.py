"""Keeps every frame from Record to Stop, and makes the capture that Save writes."""

import dataclasses

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.capture.contents import Capture
from pyengine.capture.model import Conditions
from pyengine.protocol import Report, SetPaused, SetTiming, StreamOpened
from webapp.dashboard.state.page import Page
from webapp.dashboard.state.shown import Shown
from webapp.dashboard.state.source import LiveSource
from webapp.dashboard.state.unsaved import MOST_RECORDINGS, RECORDING, Unsaved


class Recording:
    """The dashboard's recording, which unlike the live history drops no old frames."""

    def __init__(self, source: LiveSource, shown: Shown, unsaved: Unsaved, page: Page) -> None:
        #: None unless a recording is under way.
        self.recorder: Recorder | None = None
        self._source, self._shown, self._unsaved, self._page = source, shown, unsaved, page
        self._started_at = ""

    def start(self) -> None:
        """Starts recording, with timing on and the source running, unless too many are unsaved."""
        if not self._unsaved.has_room:
            self._shown.back_to_live()
            self._page.say(
                f"{MOST_RECORDINGS} recordings are not saved. Save or discard one first."
            )
            return
        live = self._shown.live
        self.recorder = Recorder()
        self.recorder.faults, self.recorder.measurements = live.faults, list(live.measurements)
        for stream in live.streams:
            self.recorder.feed(StreamOpened(stream.info))
        self._started_at = self._source.conditions_of(None).recorded_at
        self._shown.back_to_live()
        self._shown.selected_frame = None
        self._source.send(SetTiming(True))
        self._source.send(SetPaused(False))

    def feed(self, report: Report) -> None:
        """Adds a report to the recording under way, and stops it once it is full."""
        if self.recorder:
            self.recorder.feed(report)
            if self.recorder.full:
                self._page.say("The recording has stopped, since a capture can hold no more.")
                self.stop()

    def stop(self) -> None:
        """Ends the recording, keeps it as unsaved, and shows it."""
        recorder, self.recorder = self.recorder, None
        if recorder and recorder.frame_count:
            conditions = self.conditions(recorder)
            recorder.conditions = dataclasses.replace(conditions, recorded_at=self._started_at)
            self._unsaved.keep(recorder, RECORDING)
            self._shown.open(recorder, RECORDING)
        elif recorder:
            self._page.say("No timed frame came, so there is no recording.")

    @property
    def in_view(self) -> Recorder:
        """The recorder that Save would write: the opened one, this one, or the live history."""
        return self._shown.opened or self.recorder or self._shown.live

    def capture(self) -> Capture:
        """Returns what is in view, ready to save."""
        recorder = self.in_view
        return recorder.capture(None if self._shown.opened else self.conditions(recorder))

    def conditions(self, recorder: Recorder) -> Conditions:
        """Returns the conditions of the recorder's headline level, which its report would show."""
        main = recorder.main
        if main is None or not main.frames:
            return self._source.conditions_of(None)
        level = summarize(main.frames, main.clock_step_ns, longest=True).headline
        return self._source.conditions_of(main.frames[level.rows.start], main.info)
