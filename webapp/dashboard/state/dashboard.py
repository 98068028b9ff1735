"""All that the dashboard knows. Views read this, and never each other."""

from collections.abc import Callable

from pyengine import protocol
from pyengine.capture.contents import Measurement
from pyengine.capture.model import StreamCause
from pyengine.protocol import Capability, Report, TimingState
from webapp.dashboard.state.recording import Recording
from webapp.dashboard.state.shown import Shown
from webapp.dashboard.state.source import LiveSource


class DashboardState:
    """`post` takes a kind of message for the page, as `link` lists them, and its text."""

    def __init__(
        self, post: Callable[[str, str], object], *, browser: str, stored_baseline: str = ""
    ) -> None:
        self.stored_baseline = stored_baseline
        #: Goes up with every change; `urgent` marks one that should not wait for the next redraw.
        self.version = 0
        self.urgent = False
        self.source = LiveSource(lambda text: post("command", text), self.changed, browser)
        self.shown = Shown(self.source, self.changed)
        self.recording = Recording(self.source, self.shown, self.changed)
        self._post = post

    def changed(self, *, urgent: bool = True) -> None:
        self.version += 1
        self.urgent |= urgent

    def store_baseline(self, text: str) -> None:
        """The page keeps it, and gives it back as `stored_baseline` after a reload."""
        self._post("baseline", text)
        self.changed()

    def receive(self, report: Report) -> None:
        self.source.receive(report)
        cause = report.stream.cause if isinstance(report, protocol.StreamOpened) else None
        if cause is StreamCause.RELOAD and not self.shown.opened:
            self.shown.chosen_stream = None
        if cause is StreamCause.START and self.source.can(Capability.SCENES):
            self.recording.stop()
            self.shown.forget_live()
        self.shown.live.feed(report)
        self.recording.feed(report)
        streaming = protocol.Frames | protocol.CpuFrames | protocol.Marks | protocol.JobProgress
        self.changed(urgent=not isinstance(report, streaming))

    def add_measurement(self, measurement: Measurement) -> None:
        for recorder in filter(None, (self.shown.live, self.recording.recorder)):
            recorder.measurements.append(measurement)
        self.changed()

    @property
    def replay_refusal(self) -> str | None:
        """Why replay cannot run now, or None if it can."""
        source = self.source
        if not source.can(Capability.REPLAY):
            return "What is running does not offer replay."
        if self.shown.opened:
            return "A capture cannot be replayed. Go back to live to measure more."
        if source.status is None or (source.can(Capability.SCENES) and source.scene is None):
            return "Replay needs something running."
        if source.status.timing is TimingState.UNSUPPORTED:
            return "Replay needs timestamps, which this adapter does not have."
        return "Another measurement is running." if source.jobs.running else None
