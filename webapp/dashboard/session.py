"""What the dashboard knows and what it is looking at. Views read this, and never each other."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime

import pyengine
from pyengine import protocol
from pyengine.analysis.recorder import Recorder, StreamHistory
from pyengine.analysis.summary import Summary, summarize
from pyengine.analysis.validity import CheckedFrame
from pyengine.capture.contents import Capture, Measurement
from pyengine.capture.model import Conditions, LostReason, StreamCause, StreamInfo
from pyengine.protocol import (
    Command,
    Problem,
    ProblemCause,
    Report,
    SceneLoaded,
    SourceStatus,
    TimingState,
)
from webapp.dashboard.colors import PassColors
from webapp.dashboard.cpu import CpuMeter
from webapp.dashboard.jobs import Jobs

LIVE_FRAMES = 240
_METERS_KEPT = 16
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
                self._meters.setdefault(stream, CpuMeter()).add(report)
                if len(self._meters) > _METERS_KEPT:
                    del self._meters[next(iter(self._meters))]
            case SourceStatus():
                if self.status and self.status.paused != report.paused:
                    self._meters.clear()
                self.status = report
            case SceneLoaded():
                self.scene = report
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
    def history(self) -> StreamHistory | None:
        """The stream in view: the chosen one, else a capture's main one, else the newest."""
        streams = self.recorder.streams
        for stream in streams:
            if stream.info.id == self.chosen_stream:
                return stream
        if self.opened:
            return self.opened.main
        with_frames = [stream for stream in streams if stream.frames]
        return (with_frames or streams)[-1] if streams else None

    @property
    def lineage(self) -> list[StreamHistory]:
        """The stream in view with those that it carries on from, as after a device loss."""
        history = self.history
        if history is None:
            return []
        streams = self.recorder.streams
        lineage = [history]
        for earlier in reversed(streams[: streams.index(history)]):
            first = lineage[0]
            if first.info.cause not in (StreamCause.DEVICE_LOSS, StreamCause.CLOCK_RESET):
                break
            follows = (
                earlier.frames
                and first.frames
                and earlier.frames[-1].raw.number < first.frames[0].raw.number
            )
            if follows and earlier.info.adapter == first.info.adapter:
                lineage.insert(0, earlier)
        return lineage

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
        history = self.history
        meters = self._meters
        if self.opened or self.paused or not meters:
            return None
        return meters.get(history.info.id if history else "") or next(reversed(meters.values()))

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
        self.recording.conditions = self.conditions
        self.back_to_live()
        self.send(protocol.SetTiming(True))
        self.send(protocol.SetPaused(False))

    def stop_recording(self) -> None:
        recording, self.recording = self.recording, None
        if recording and recording.frame_count:
            self.open(recording, "Recording")
        self.changed()

    def open(self, recorder: Recorder, name: str) -> None:
        self.opened, self.opened_name = recorder, name
        self._look_afresh()

    def back_to_live(self) -> None:
        if self.opened:
            self.opened = None
            self._look_afresh()

    def capture(self) -> Capture:
        """What is in view, ready to save."""
        if self.opened:
            return self.opened.capture()
        return (self.recording or self.live).capture(self.conditions)

    @property
    def conditions(self) -> Conditions:
        """Of the live source, as of now."""
        conditions = Conditions(
            target=self.stream.target if self.stream else "",
            parameters=dict(self.scene.values) if self.scene else {},
            browser=self._browser,
            gpulens_version=pyengine.__version__,
            recorded_at=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        if self.status is None:
            return conditions
        return dataclasses.replace(conditions, width=self.status.width, height=self.status.height)

    def _look_afresh(self) -> None:
        self.chosen_stream = self.selected_frame = None
        self.colors = PassColors()
        self.changed()
