"""All that the dashboard knows. Views read this, and never each other."""

import dataclasses
import traceback
from collections.abc import Callable
from typing import Any

from pyengine import protocol
from pyengine.capture.bench import BENCH
from pyengine.capture.contents import Measurement
from pyengine.capture.model import StreamCause
from pyengine.capture.setting import with_setting
from pyengine.protocol import Capability, Report
from webapp.dashboard.state.page import Page
from webapp.dashboard.state.recording import Recording
from webapp.dashboard.state.shown import Shown
from webapp.dashboard.state.source import LiveSource
from webapp.dashboard.state.unsaved import Unsaved

_STREAMING = (
    protocol.Frames | protocol.CpuFrames | protocol.Marks | protocol.Tracks | protocol.JobProgress
)


class DashboardState:
    """The source, what is in view and the recording, which reports and actions update.

    `post` takes a kind of message for the page, as `link` lists them, and its text.
    """

    def __init__(
        self, post: Callable[[str, str], object], *, browser: str, stored_baseline: str = ""
    ) -> None:
        self.stored_baseline = stored_baseline
        #: Goes up with every change; `urgent` marks one that should not wait for the next redraw.
        self.version = 0
        self.urgent = False
        #: Whether there is time now for imports that the first chart does not need.
        self.past_first_chart = False
        #: How long a replay may measure. None suits the adapter.
        self.replay_seconds: float | None = None
        self.page = Page(post)
        self.source = LiveSource(lambda text: post("command", text), self.changed, browser)
        self.shown = Shown(self.source, self.changed)
        self.unsaved = Unsaved()
        self.recording = Recording(self.source, self.shown, self.unsaved, self.page)
        #: By the `data-action` of a button or a file input in markup. Each takes its value.
        self.actions: dict[str, Callable[[Any], object]] = {}

    def changed(self, *, urgent: bool = True) -> None:
        """Asks for a redraw: at once if `urgent`, or else at the usual pace."""
        self.version += 1
        self.urgent |= urgent

    def guarded(self, action: Callable[[], object]) -> bool:
        """Runs the action, and returns whether it worked. An exception goes to the banner."""
        try:
            action()
        except Exception as error:
            message = (
                f"The dashboard raised {type(error).__name__}: {error}\n"
                "Measuring goes on. Save the capture and reload the page if a view stays wrong."
            )
            cause = protocol.ProblemCause.INTERNAL
            self.source.problems.add(protocol.Problem(cause, message, traceback.format_exc()))
            return False
        return True

    def act(self, action: str, value: Any = "") -> None:
        """Runs the handler of a button or a file input in the dashboard's HTML."""
        self.actions[action](value)
        self.changed()

    def receive(self, report: Report) -> None:
        """Passes a report from the source to each part of the state."""
        source, was_timing = self.source, self.source.timing_on
        report = source.wanted(report)
        cause = report.stream.cause if isinstance(report, protocol.StreamOpened) else None
        if cause is StreamCause.RELOAD and not self.shown.opened:
            self.shown.chosen_stream = self.shown.selected_frame = None
        if cause is StreamCause.START and source.can(Capability.SCENES):
            self._leave_scene()
        source.receive(report)
        if source.timing_on and not was_timing:
            self.shown.restart_statistics()
        self.shown.feed(report)
        self.recording.feed(report)
        if source.ended:
            self.recording.stop()
        self.changed(urgent=not isinstance(report, _STREAMING))

    def _leave_scene(self) -> None:
        self.recording.stop()
        old = self.shown.live
        if any(each.kind != BENCH for each in self.unsaved.results_in(old)):
            old.conditions = self.recording.conditions(old)
            self.unsaved.keep(old, "Replay results")
        self.shown.forget_live()
        # A benchmark has nothing to do with the scene.
        self.shown.live.measurements = [each for each in old.measurements if each.kind == BENCH]
        self.unsaved.only_results_of(self.shown.live)

    def add_measurement(self, measurement: Measurement) -> None:
        """Keeps a finished measurement with the live history, and with any recording under way."""
        if measurement.kind != BENCH:
            # Here, so that the first chart need not wait for the modules of results.
            from pyengine.measurements.origin import with_origin

            setting, latest = self.source.setting, self.shown.live.latest
            frames = latest.frames if latest else []
            drawn_with = self.source.settings.get(frames[-1].raw.work_revision) if frames else None
            timed = drawn_with in (None, setting)
            measurement = with_origin(measurement, self.shown.live, timed=timed)
            measurement = with_setting(measurement, setting)
        for recorder in filter(None, (self.shown.live, self.recording.recorder)):
            recorder.measurements.append(measurement)
        self.unsaved.add_result(measurement)
        if self.shown.opened:
            self.page.say("The measurement is done. Go back to live to see it.")
        self.changed()

    def replay(self, kind: str, options: Any, then: Callable[[Any], None] | None = None) -> None:
        """Starts a replay on the stream in view, or says why not. `then` gets the kept result."""

        def done(result: Any) -> None:
            # The replayed frame, which also knows this, will leave the history.
            revision = self.source.scene.work_revision if self.source.scene else None
            data = {**result, "work_revision": revision}
            self.add_measurement(Measurement(kind, result["frame"], data))
            if then:
                then(result)

        if refusal := self.replay_refusal:
            self.page.say(refusal)
        else:
            options = dataclasses.replace(options, seconds=self.replay_seconds)
            self.source.jobs.start(kind, options, done, self.shown.stream_id)

    @property
    def replay_refusal(self) -> str | None:
        """Why replay cannot run now, or None if it can."""
        source = self.source
        if not source.can(Capability.REPLAY):
            return "What is running does not offer replay."
        if self.shown.opened:
            return "A capture cannot be replayed. Go back to live to measure more."
        no_scene = source.can(Capability.SCENES) and source.scene is None
        if source.status is None or source.ended or no_scene:
            return "Replay needs something running."
        if not source.can_time:
            return "Replay needs timestamps, which this adapter does not have."
        return "Another measurement is running." if source.jobs.running else None
