"""Lets one of several sources run at a time, for a short turn."""

import bisect
import contextlib
import itertools
import time
from collections.abc import Callable, Iterator

from gpulens._errors import Error
from gpulens._sources.problems import problem_error, why_untimed
from gpulens._sources.source import Source
from gpulens._tasks.comparing.turn_counts import TurnCounts
from gpulens._tasks.comparing.turn_runs import TurnRuns
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import Run
from pyengine.analysis.stream_history import StreamHistory
from pyengine.capture.model import AdapterInfo, MarkKind, RawFrame
from pyengine.capture.usage import DEVICE_LOST, Fault
from pyengine.compare.figures import Figures
from pyengine.frames.validity import CheckedFrame
from pyengine.protocol import (
    Capability,
    Command,
    CpuFrames,
    Faults,
    Frames,
    Hello,
    LeaveDisplay,
    Problem,
    SetPaused,
    SetTiming,
    SourceStatus,
    StepFrame,
    TimingState,
)

_FEW_FRAMES = 5
_POLL_S = 0.5
# A source sends its frames in batches, this far apart at most.
_BATCH_S = 0.15
# No batch comes sooner than this after a step.
_QUIET_S = 0.085
_TIMEOUT_S = 30
# A page that has drawn nothing for this long has stopped, rather than frozen.
_LONGEST_FREEZE_S = 5
# Errors that go on for this long, with no time among them, are not those of a page that loads.
_REJECTED_FOR_S = 5


StreamFrames = list[list[CheckedFrame]]


@contextlib.contextmanager
def blaming(side: str) -> Iterator[None]:
    """Puts a side's name before the message of an error that is raised inside the block.

    A source's own errors speak of "the page" or "the scene", and here are several.
    """
    try:
        yield
    except Error as error:
        raise type(error)(f"{side}: {error}") from error


def _longest_unheld(stream: StreamHistory) -> list[CheckedFrame]:
    """Returns the longest stretch of frames with no pause in it.

    A page with no animation is paused inside a submit, so a turn may hold some from before.
    """
    held_ms = sorted(mark.end_ms for mark in stream.marks if mark.kind is MarkKind.HELD)
    parts = itertools.groupby(stream.frames, lambda f: bisect.bisect(held_ms, f.raw.cpu_start_ms))
    return max((list(frames) for _, frames in parts), key=len, default=[])


class Side:
    """One target of a comparison. Between turns it is paused, with nothing left on the GPU."""

    def __init__(self, name: str, source: Source, run_name: str = "") -> None:
        self.name = name
        self.runs = TurnRuns(run_name)
        self.capabilities: tuple[Capability, ...] = ()
        self.recorder = Recorder(max_frames=1)
        self.size = (0, 0)
        #: The error with which it could not go on.
        self.failure: Error | None = None
        #: When the first and the latest WebGPU error came, since a frame last had a time.
        self._errors_s: tuple[float, float] | None = None
        self.source = source
        self._paused = self._unpaced = False
        self._batches = 0
        #: The start of a scene's latest frame that was submitted, and that came back.
        self._submitted_ms = self._returned_ms = 0.0
        self._frames: dict[str, list[CheckedFrame]] = {}
        #: By stream, the starts of the frames that this turn has submitted.
        self._starts_ms: dict[str, list[float]] = {}
        self._counts = TurnCounts(run_name)

    @property
    def counted(self) -> list[RawFrame]:
        """The first frames of its busiest stream."""
        return self._counts.frames

    def figures(self, frames: int, by_runs: bool = False) -> Figures:
        """Returns the counts and memory of the side's first `frames` frames."""
        return self._counts.figures(
            frames, self.runs.usual if by_runs else (), self.recorder.faults
        )

    @property
    def adapter(self) -> AdapterInfo:
        """The side's adapter, which is known once the side has started."""
        assert self.recorder.latest
        return self.recorder.latest.info.adapter

    @property
    def clock_step_ns(self) -> int | None:
        """The coarsest clock step of the side's streams, or None if none is known."""
        return max(filter(None, (s.clock_step_ns for s in self.recorder.streams)), default=None)

    @property
    def webgpu_errors(self) -> list[Fault]:
        """The first is the likeliest cause of the others."""
        faults = self.recorder.faults or []
        return [fault for fault in faults if fault.message and fault.kind != DEVICE_LOST]

    @property
    def was_rejected(self) -> bool:
        """Whether WebGPU has given an error since a frame last had a time."""
        return bool(self._errors_s and self.webgpu_errors) and not self._has_time()

    def start(self) -> None:
        """Run until timing works, then pause."""
        self._send(SetTiming(True))
        self.take_turn(0)

    def unpace(self) -> None:
        """Stops the side's frames from waiting for the display."""
        self._send(LeaveDisplay(paced=False))
        self._unpaced = True

    def take_turn(self, seconds: float) -> StreamFrames:
        """Lets the side go on for this long, or until a frame has a time. Returns its frames."""
        self._resume(seconds)
        if not self._cut_short():
            self._wait_for(self._has_time, "gave no GPU times")
            self._pause()
        # The first frame finds the GPU as the other side left it, but a few cannot spare it.
        return [f[1:] if len(f) > _FEW_FRAMES else f for f in self._frames.values() if f]

    def take_unbroken_turn(self, seconds: float) -> StreamFrames:
        """Lets the side go on until its frames span this long, so that no freeze is cut off."""

        def spanned() -> bool:
            return any(s[-1] - s[0] >= 1000 * seconds for s in self._starts_ms.values())

        self._resume(seconds)
        self._receive_for(_LONGEST_FREEZE_S, spanned)
        self._pause()
        return [_longest_unheld(stream) for stream in self.runs.streams]

    def has_runs(self) -> bool:
        """Returns whether the side has runs. It goes on until the first, which compiles, ends."""
        if not any(frame.submit for frame in self.counted[-1:]):
            return False
        self._resume(0)
        self._receive_for(_TIMEOUT_S, self.runs.is_plain)
        self._pause()
        return bool(self.runs.found())

    def whole_runs(self, seconds: float) -> list[Run]:
        """Returns the runs of the usual shape from a turn this long, or until one has ended."""
        self._resume(seconds)
        self._wait_for(self.runs.is_over, "ended no run")
        self._pause()
        return self.runs.found()

    def step(self) -> list[CheckedFrame]:
        """Draw one frame of a scene."""
        self._frames = {}
        self._send(StepFrame())
        # Asking the browser for reports takes the processor from the frame's first pass.
        time.sleep(_QUIET_S)
        self._wait_for(lambda: bool(self._frames), "drew no frame")
        return [frame for frames in self._frames.values() for frame in frames]

    def _has_time(self) -> bool:
        return any(frame.has_time for frames in self._frames.values() for frame in frames)

    def _cut_short(self) -> bool:
        """Pauses a page to get its times early, and returns whether any came.

        A running page's times take half a second to come, and a pause brings them at once.
        """
        if self._paused or not (self._unpaced and Capability.SETTLED_PAUSE in self.capabilities):
            return False
        self._pause()
        if not self._has_time():
            self._paused = False
            self._send(SetPaused(False))
        return self._has_time()

    def _resume(self, seconds: float) -> None:
        self._frames, self._starts_ms = {}, {}
        self.runs.begin()
        self._send(SetPaused(False))
        self._receive_for(seconds, lambda: False)

    def _pause(self) -> None:
        self._send(SetPaused(True))
        self._wait_for(lambda: self._paused, "did not pause")
        if Capability.SETTLED_PAUSE not in self.capabilities:
            # It says so at once, and its last frames are not known here until the next batch.
            self._receive_for(_BATCH_S, lambda: self._batches > 0)
            self._wait_for(lambda: self._returned_ms >= self._submitted_ms, "did not finish")

    def _send(self, command: Command) -> None:
        with self._failing(), blaming(self.name):
            self.source.send(command)

    def _receive_for(self, seconds: float, enough: Callable[[], bool]) -> None:
        end = time.monotonic() + seconds
        with self._failing():
            while not enough() and (left := end - time.monotonic()) > 0:
                self._receive(min(left, _POLL_S))

    def _wait_for(self, condition: Callable[[], bool], failure: str) -> None:
        self._receive_for(_TIMEOUT_S, lambda: condition() or self._stays_rejected())
        if condition():
            return
        if self.was_rejected:
            cause = self.webgpu_errors[0].message.partition("\n")[0]
            self.failure = Error(f"{self.name} {failure}. WebGPU's first error: {cause}")
        else:
            self.failure = Error(
                f"{self.name} {failure} in {_TIMEOUT_S} s. "
                "Record it with `gpulens record`, and compare captures instead."
            )
        raise self.failure

    def _stays_rejected(self) -> bool:
        first_s, latest_s = self._errors_s or (0, 0)
        return latest_s - first_s >= _REJECTED_FOR_S and self.was_rejected

    @contextlib.contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            self.failure = error
            raise

    def _receive(self, wait_s: float) -> None:
        with blaming(self.name):
            reports = self.source.poll(wait_s)
        for report in reports:
            taken = self.recorder.feed(report)
            self.runs.feed(report, taken)
            self._counts.feed(report, taken)
            match report:
                case Hello(capabilities):
                    self.capabilities = capabilities
                case Faults():
                    now_s = time.monotonic()
                    self._errors_s = (self._errors_s[0] if self._errors_s else now_s, now_s)
                case Frames(stream, frames) if frames:
                    if any(frame.has_time for frame in taken):
                        self._errors_s = None
                    self._batches += 1
                    self._frames.setdefault(stream, []).extend(taken)
                    self._returned_ms = max(self._returned_ms, frames[-1].cpu_start_ms)
                case CpuFrames(stream, start_ms) if start_ms:
                    self._starts_ms.setdefault(stream, []).extend(start_ms)
                    self._batches += 1
                    self._submitted_ms = start_ms[-1]
                case SourceStatus(timing=TimingState.UNSUPPORTED | TimingState.FAILED):
                    raise Error(f"{self.name} cannot be timed. {why_untimed(report)}")
                case SourceStatus():
                    self._paused, self._batches = report.paused, 0
                    self.size = (report.width, report.height)
                case Problem():
                    with blaming(self.name):
                        raise problem_error(report)
