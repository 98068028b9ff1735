"""What the dashboard knows and what it is looking at. Views read this, and never each other."""

from collections import Counter
from collections.abc import Callable

from pyengine import protocol
from pyengine.analysis.recorder import Recorder, StreamHistory
from pyengine.analysis.summary import Summary, summarize
from pyengine.capture.conditions import conditions_now
from pyengine.capture.contents import Capture, Measurement
from pyengine.capture.model import Conditions, LostReason, StreamCause, StreamInfo
from pyengine.frames.validity import CheckedFrame
from pyengine.protocol import (
    Command,
    Problem,
    ProblemCause,
    Report,
    SceneLoaded,
    SourceStatus,
    TimingState,
)
from webapp.dashboard.state.colors import PassColors
from webapp.dashboard.state.cpu import CpuMeter
from webapp.dashboard.state.jobs import Jobs
from webapp.dashboard.state.streams import lineage_of, newest_active

LIVE_FRAMES = 240
_METERS_KEPT = 16
_REVISIONS_KEPT = 10_000
_CURED_BY_A_LOAD = (ProblemCause.SCENE_ERROR, ProblemCause.BAD_INPUT)


class Session:
    """`post` takes a kind of message for the page, as `link` lists them, and its text."""

    def __init__(
        self,
        post: Callable[[str, str], object],
        *,
        attached: bool,
        browser: str,
        stored_baseline: str = "",
    ) -> None:
        self.stored_baseline = stored_baseline
        #: The source is somebody's page, not our engine.
        self.attached = attached
        #: Goes up with every change; `urgent` marks one that should not wait for the next redraw.
        self.version = 0
        self.urgent = False
        self.status: SourceStatus | None = None
        self.scene: SceneLoaded | None = None
        self.stream: StreamInfo | None = None
        self.problem: Problem | None = None
        self.live = Recorder(max_frames=LIVE_FRAMES)
        self.recording: Recorder | None = None
        #: A finished recording or an opened file, shown instead of the live history.
        self.opened: Recorder | None = None
        self.opened_name = ""
        self.chosen_stream: str | None = None
        self.selected_frame: int | None = None
        self.tab = "Live"
        self.colors = PassColors()
        self.jobs = Jobs(self.send)
        self._post = post
        self._browser = browser
        self._meters: dict[str, CpuMeter] = {}
        self._main: StreamHistory | None = None
        #: What the scene ran with, by work revision.
        self._conditions: dict[int, Conditions] = {}
        self._summary: tuple[object, Summary] | None = None

    def changed(self, *, urgent: bool = True) -> None:
        self.version += 1
        self.urgent |= urgent

    def send(self, command: Command) -> None:
        if isinstance(command, protocol.LoadScene | protocol.SetControl) and not self.hung:
            self.problem = None
        self._post("command", protocol.encode_message(command))
        self.changed()

    def store_baseline(self, text: str) -> None:
        """The page keeps it, and gives it back as `stored_baseline` after a reload."""
        self._post("baseline", text)
        self.changed()

    @property
    def hung(self) -> bool:
        return self.problem is not None and self.problem.cause is ProblemCause.HUNG

    def complain(self, problem: Problem | None) -> None:
        if not self.hung:  # That banner holds the only way out.
            self.problem = problem
        self.changed()

    def receive(self, report: Report) -> None:
        if self.hung:
            self.problem = None
        match report:
            case protocol.StreamOpened(stream):
                self._stream_opened(stream)
            case protocol.CpuFrames(stream):
                self._meters[stream] = meter = self._meters.pop(stream, None) or CpuMeter()
                meter.add(report)
                if len(self._meters) > _METERS_KEPT:
                    del self._meters[next(iter(self._meters))]
            case SourceStatus():
                if self.status and self.status.paused != report.paused:
                    self._meters.clear()
                self.status = report
            case SceneLoaded():
                self.scene = report
                self._conditions[report.work_revision] = self._conditions_now()
                self._conditions.pop(report.work_revision - _REVISIONS_KEPT, None)
                if self.problem and self.problem.cause in _CURED_BY_A_LOAD:
                    self.problem = None
            case Problem():
                self.problem = report
                if self.hung:
                    self.jobs.running = None
            case protocol.JobProgress() | protocol.JobDone() | protocol.JobFailed():
                self.jobs.receive(report)
                self._meters.clear()
                if isinstance(report, protocol.JobFailed):
                    self.problem = report.problem
        self.live.feed(report)
        if self.recording:
            self.recording.feed(report)
            if self.recording.full:
                self.stop_recording()
        streaming = protocol.Frames | protocol.CpuFrames | protocol.JobProgress
        self.changed(urgent=not isinstance(report, streaming))

    def tick(self) -> None:
        if sum(meter.drop_if_silent() for meter in self._meters.values()):
            self.changed(urgent=False)

    def _stream_opened(self, stream: StreamInfo) -> None:
        self.stream = stream
        if stream.cause is StreamCause.RELOAD and not self.opened:
            self.chosen_stream = None
        if not self.attached and stream.cause is StreamCause.START:
            self.stop_recording()
            self.live = Recorder(max_frames=LIVE_FRAMES)
            if not self.opened:
                self._look_afresh()

    @property
    def timing_on(self) -> bool:
        return self.status is not None and self.status.timing is TimingState.ON

    @property
    def paused(self) -> bool:
        return self.status is not None and self.status.paused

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
    def frames(self) -> list[CheckedFrame]:
        frames = [frame for stream in self.lineage for frame in stream.frames]
        return frames if self.opened else frames[-LIVE_FRAMES:]

    @property
    def lost(self) -> Counter[LostReason]:
        return sum((Counter(stream.lost) for stream in self.recorder.streams), Counter())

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
    def meter(self) -> CpuMeter | None:
        """Beside GPU times, only their own stream's. Otherwise that of whichever is drawing."""
        if self.opened or self.paused:
            return None
        if self.timing_on and self.summary.frames:
            # After a clock reset the source still goes by the id of the stream before it.
            meters = (self._meters.get(stream.info.id) for stream in reversed(self.lineage))
            return next(filter(None, meters), None)
        return next(reversed(self._meters.values()), None)

    def frame(self, number: int | None) -> CheckedFrame | None:
        """None stands for the latest frame that has a time."""
        if number is None:
            return next((f for f in reversed(self.frames) if not f.raw.lost), None)
        found = (stream.frame(number) for stream in reversed(self.lineage))
        return next(filter(None, found), None)

    def inspect(self, number: int) -> None:
        """Open a frame. A live scene pauses, or the frame would soon leave the history."""
        if not self.opened and not self.paused and not self.attached:
            self.send(protocol.SetPaused(True))
        self.selected_frame, self.tab = number, "Frame"
        self.changed()

    @property
    def replay_refusal(self) -> str | None:
        """Why replay cannot run now, or None if it can."""
        if self.attached:
            return "Replay needs a scene: another page's frame cannot be encoded again."
        if self.opened:
            return "Replay needs a running scene. Go back to live to use it."
        if self.scene is None or self.status is None:
            return "Replay needs a running scene."
        if self.status.timing is TimingState.UNSUPPORTED:
            return "Replay needs timestamps, which this adapter does not have."
        return "Another measurement is running." if self.jobs.running else None

    def add_measurement(self, measurement: Measurement) -> None:
        for recorder in (self.live, self.recording):
            if recorder:
                recorder.measurements.append(measurement)
        self.changed()

    def start_recording(self) -> None:
        self.recording = Recorder()
        for stream in self.live.streams:
            self.recording.feed(protocol.StreamOpened(stream.info))
        self.back_to_live()
        self.selected_frame = None
        self.send(protocol.SetTiming(True))
        self.send(protocol.SetPaused(False))

    def stop_recording(self) -> None:
        recording, self.recording = self.recording, None
        if recording and recording.frame_count:
            recording.conditions = self._headline_conditions(recording)
            self.open(recording, "Recording")
        self.changed()

    def open(self, recorder: Recorder, name: str) -> None:
        self.opened, self.opened_name, self._main = recorder, name, recorder.main
        self._look_afresh()

    def back_to_live(self) -> None:
        if self.opened:
            self.opened = None
            self._look_afresh()

    def capture(self) -> Capture:
        """What is in view, ready to save."""
        if self.opened:
            return self.opened.capture()
        recorder = self.recording or self.live
        return recorder.capture(self._headline_conditions(recorder))

    def conditions_of(self, frame: CheckedFrame) -> Conditions:
        """What a live frame was drawn with, which may not be what the controls show now."""
        return self._conditions.get(frame.raw.work_revision) or self._conditions_now()

    def _headline_conditions(self, recorder: Recorder) -> Conditions:
        """Those of the frames that a report of it would headline."""
        main = recorder.main
        if main is None or not main.frames:
            return self._conditions_now()
        level = summarize(main.frames, main.clock_step_ns, longest=True).headline
        return self.conditions_of(main.frames[level.rows.start])

    def _conditions_now(self) -> Conditions:
        size = (self.status.width, self.status.height) if self.status else (0, 0)
        target = self.stream.target if self.stream else ""
        return conditions_now(target, self._browser, size, self.scene.values if self.scene else {})

    def _look_afresh(self) -> None:
        self.chosen_stream = self.selected_frame = None
        self.colors = PassColors()
        self.changed()
