"""What the running scene or page has said of itself, and the way to command it."""

from collections.abc import Callable

from pyengine import protocol
from pyengine.capture.conditions import conditions_now
from pyengine.capture.model import Conditions, StreamInfo
from pyengine.frames.validity import CheckedFrame
from pyengine.protocol import Capability, Problem, ProblemCause, TimingState
from webapp.dashboard.state.cpu import CpuMeter
from webapp.dashboard.state.jobs import Jobs

_METERS_KEPT = 16
_REVISIONS_KEPT = 10_000
_CURED_BY_A_LOAD = (ProblemCause.SCENE_ERROR, ProblemCause.BAD_INPUT)


class LiveSource:
    def __init__(
        self, post: Callable[[str], object], changed: Callable[..., None], browser: str
    ) -> None:
        self.status: protocol.SourceStatus | None = None
        self.scene: protocol.SceneLoaded | None = None
        self.stream: StreamInfo | None = None
        self.problem: Problem | None = None
        self.jobs = Jobs(self.send)
        #: By stream, the latest to draw last.
        self.meters: dict[str, CpuMeter] = {}
        self._hello: protocol.Hello | None = None
        self._post, self._changed, self._browser = post, changed, browser
        #: What the scene ran with, by work revision.
        self._conditions: dict[int, Conditions] = {}

    def can(self, capability: Capability) -> bool:
        """Nothing is ruled out until the source has spoken: the views wait for its status."""
        return self._hello is None or capability in self._hello.capabilities

    @property
    def timing_on(self) -> bool:
        return self.status is not None and self.status.timing is TimingState.ON

    @property
    def paused(self) -> bool:
        return self.status is not None and self.status.paused

    @property
    def hung(self) -> bool:
        return self.problem is not None and self.problem.cause is ProblemCause.HUNG

    def send(self, command: protocol.Command) -> None:
        if isinstance(command, protocol.LoadScene | protocol.SetControl) and not self.hung:
            self.problem = None
        self._post(protocol.encode_message(command))
        self._changed()

    def complain(self, problem: Problem | None) -> None:
        if not self.hung:  # That banner holds the only way out.
            self.problem = problem
        self._changed()

    def receive(self, report: protocol.Report) -> None:
        if self.hung:
            self.problem = None
        match report:
            case protocol.Hello():
                self._hello = report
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
                self.status = report
            case protocol.SceneLoaded():
                self.scene = report
                self._conditions[report.work_revision] = self.conditions_of(None)
                self._conditions.pop(report.work_revision - _REVISIONS_KEPT, None)
                if self.problem and self.problem.cause in _CURED_BY_A_LOAD:
                    self.problem = None
            case Problem():
                self.problem = report
                if self.hung:
                    self.jobs.running = None
            case protocol.JobProgress() | protocol.JobDone() | protocol.JobFailed():
                self.jobs.receive(report)
                self.meters.clear()
                if isinstance(report, protocol.JobFailed):
                    self.problem = report.problem

    def tick(self) -> None:
        if sum(meter.drop_if_silent() for meter in self.meters.values()):
            self._changed(urgent=False)

    def conditions_of(self, frame: CheckedFrame | None) -> Conditions:
        """What a live frame was drawn with. None stands for what the controls show now."""
        if frame and frame.raw.work_revision in self._conditions:
            return self._conditions[frame.raw.work_revision]
        size = (self.status.width, self.status.height) if self.status else (0, 0)
        target = self.stream.target if self.stream else ""
        return conditions_now(target, self._browser, size, self.scene.values if self.scene else {})
