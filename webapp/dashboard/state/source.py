"""What the running scene or page has said of itself, and the way to command it."""

from collections.abc import Callable
from dataclasses import replace

from pyengine import protocol
from pyengine.capture.conditions import conditions_now
from pyengine.capture.model import Conditions, LostReason, StreamInfo
from pyengine.capture.setting import Setting
from pyengine.frames.validity import CheckedFrame
from pyengine.protocol import Capability, Problem, ProblemCause, TimingState
from pyengine.scenes import SCENE_NAMES
from webapp.dashboard.state.cpu import CpuMeter
from webapp.dashboard.state.jobs import Jobs
from webapp.dashboard.state.problems import Problems

_METERS_KEPT = 16
_REVISIONS_KEPT = 10_000
_NEW_ATTEMPTS = (protocol.LoadScene, protocol.SetControl, protocol.StartJob)


class LiveSource:
    """The source's latest status, scene, problems and job, as its reports give them."""

    def __init__(
        self, post: Callable[[str], object], changed: Callable[..., None], browser: str
    ) -> None:
        self.hello: protocol.Hello | None = None
        self.status: protocol.SourceStatus | None = None
        self.scene: protocol.SceneLoaded | None = None
        #: The name of the user's scene, which stays on offer while a demo runs.
        self.own_scene: str | None = None
        self.stream: StreamInfo | None = None
        self.problems = Problems()
        self.jobs = Jobs(self.send)
        #: By stream, the latest to draw last.
        self.meters: dict[str, CpuMeter] = {}
        #: What a scene ran with, by work revision.
        self.settings: dict[int, Setting] = {}
        self._post, self._changed, self._browser = post, changed, browser
        self._switched_off = False

    def can(self, capability: Capability) -> bool:
        """Returns whether the source has a capability. All count as present until its `Hello`."""
        return self.hello is None or capability in self.hello.capabilities

    @property
    def ended(self) -> bool:
        """Whether the source will never draw again."""
        return self.problems.final is not None

    @property
    def timing_on(self) -> bool:
        """Whether the source is timing its frames now."""
        return not self.ended and self.status is not None and self.status.timing is TimingState.ON

    @property
    def can_time(self) -> bool:
        """Whether timing is possible, as far as the source has said."""
        status = self.status
        return not self.ended and (status is None or status.timing is not TimingState.UNSUPPORTED)

    @property
    def paused(self) -> bool:
        """Whether the source has said that it is paused."""
        return self.status is not None and self.status.paused

    @property
    def setting(self) -> Setting:
        """The parameters, size and code version that the next frame will be drawn with."""
        size = (self.status.width, self.status.height) if self.status else (0, 0)
        scene = self.scene
        # A demo's code is the same however often it is loaded.
        version = scene.version if scene and scene.name not in SCENE_NAMES else 0
        return Setting(dict(scene.values) if scene else {}, *size, version)

    def send(self, command: protocol.Command) -> None:
        """Posts a command. One that tries something anew also clears the last complaint."""
        if isinstance(command, _NEW_ATTEMPTS):
            self.complain(None)
        self._post(protocol.encode_message(command))
        self._changed()

    def complain(self, message: str | None) -> None:
        """Shows a banner about the user's latest input. None takes the last one back."""
        if not self.problems.hung:  # That banner holds the only way out.
            self.problems.forget_passing()
            if message:
                self.problems.add(Problem(ProblemCause.BAD_INPUT, message))
        self._changed()

    def forget_failure_of(self, job_name: str) -> None:
        """Takes the banner down if it is about a job of this name, whose input has been undone."""
        if self.jobs.failure == (job_name, self.problems.shown):
            self.complain(None)

    def wanted(self, report: protocol.Report) -> protocol.Report:
        """Returns the report without the frames that switching timing off has abandoned."""
        if not (self._switched_off and isinstance(report, protocol.Frames)):
            return report
        kept = [frame for frame in report.frames if frame.lost is not LostReason.ABANDONED]
        if self.timing_on and len(kept) == len(report.frames):
            self._switched_off = False
        return protocol.Frames(report.stream, kept)

    def receive(self, report: protocol.Report) -> None:
        """Updates what is known of the source from one report."""
        if self.problems.hung:
            self.problems.forget_passing()
        match report:
            case protocol.Hello():
                self.hello = report
            case protocol.StreamOpened(stream):
                self.stream = stream
            case protocol.CpuFrames(stream):
                self.meters[stream] = meter = self.meters.pop(stream, None) or CpuMeter()
                meter.add(report)
                if len(self.meters) > _METERS_KEPT:
                    del self.meters[next(iter(self.meters))]
            case protocol.SourceStatus():
                if self.status and self.status.paused != report.paused:
                    self.meters.clear()
                self._switched_off |= self.timing_on and report.timing is TimingState.OFF
                self.status = report
            case protocol.SceneLoaded():
                self._take_scene(report)
            case protocol.SceneOffered(name):
                self.own_scene = name
            case Problem():
                self.problems.add(report)
                if self.problems.hung or self.ended:
                    self.jobs.running = None
                    self.meters.clear()
            case protocol.JobProgress() | protocol.JobDone() | protocol.JobFailed():
                self.jobs.receive(report)
                self.meters.clear()
                if isinstance(report, protocol.JobFailed):
                    self.problems.add(report.problem)

    def _take_scene(self, scene: protocol.SceneLoaded) -> None:
        before, self.scene = self.scene, scene
        self.settings[scene.work_revision] = self.setting
        self.settings.pop(scene.work_revision - _REVISIONS_KEPT, None)
        self.problems.work_changed(new_code=before is None or before.version != scene.version)
        # The frame rate and encode time so far are those of other work.
        self.meters.clear()

    def tick(self) -> None:
        """Withdraws the frame rate of streams that have gone silent. Call this regularly."""
        if sum(meter.drop_if_silent() for meter in self.meters.values()):
            self._changed(urgent=False)

    def conditions_of(
        self, frame: CheckedFrame | None, stream: StreamInfo | None = None
    ) -> Conditions:
        """Returns what a live frame was drawn with, or for None what the controls show now."""
        used = (frame and self.settings.get(frame.raw.work_revision)) or self.setting
        stream = stream or self.stream
        target = stream.target if stream else ""
        now = conditions_now(target, self._browser, (used.width, used.height), used.parameters)
        return replace(now, scene_version=used.version)
