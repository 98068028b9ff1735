"""Collects frames from any source, until there are enough or something stops it."""

import contextlib
import math
import time
from collections import Counter, deque
from dataclasses import dataclass

from gpulens._browser.interrupts import Interrupt
from gpulens._errors import Error, QuietError
from gpulens._listener import note, progress
from gpulens._sources.problems import problem_error, why_untimed
from gpulens._sources.source import Source
from gpulens._tasks.counting_runs import RunCounter
from pyengine.analysis.recorder import CUT_SHORT, Recorder
from pyengine.analysis.runs import find_runs
from pyengine.capture.model import LostReason
from pyengine.protocol import (
    Capability,
    Faults,
    Flush,
    Frames,
    Hello,
    Marks,
    Problem,
    ProblemCause,
    Report,
    SetTiming,
    SourceStatus,
    StreamOpened,
    TimingState,
)

_POLL_S = 0.2
# A source sends its frames in batches, this far apart at most.
_BATCH_S = 0.25
_MAX_WARMUP_FRAMES_HELD = 10_000


@dataclass(frozen=True, slots=True)
class Length:
    """How much to record. Frames are counted over all streams, lost ones included."""

    frames: int | None = None
    #: From the first frame after the warm-up.
    seconds: float | None = None
    #: Left out at the start of each stream, since a new device compiles its pipelines afresh.
    warmup_frames: int = 0
    #: A page that stops submitting before it has given `frames` has finished, not failed.
    may_end: bool = False
    #: With no frame for this long, the source has failed.
    silence_s: float = 120.0
    #: Of a page with no animation; and the `performance.measure` that marks each, if any does.
    runs: int | None = None
    run_name: str = ""
    #: With frames but no run for this long, the page has none.
    run_timeout_s: float = 30.0
    #: Whether frames are of no use without times on the GPU. A sampled page's are.
    needs_gpu_times: bool = True


class Recording:
    """One recording of a source. However `run` ends, `recorder` holds the frames so far."""

    def __init__(self, length: Length, *, foreign: bool = False) -> None:
        """A `foreign` source, such as a web page, can send a bad message and still be sound."""
        self.recorder = Recorder()
        #: How many frames were left out as warm-up before the first that was kept.
        self.skipped = 0
        #: For `Conditions.notes`.
        self.notes: tuple[str, ...] = ()
        self._length = length
        self._foreign = foreign
        self._told: set[ProblemCause] = set()
        self._seen: Counter[str] = Counter()
        self._warmup: deque[Frames] = deque(maxlen=_MAX_WARMUP_FRAMES_HELD)
        self._started_at: float | None = None
        self._heard_at = 0.0
        self._can_flush = self._unfinished = False
        self._counter = RunCounter(self.recorder, length.run_name, length.run_timeout_s)

    def run(self, source: Source, interrupt: Interrupt) -> None:
        """Switch timing on and record. Raises `Error` if the source fails."""
        try:
            self._collect(source, interrupt)
        except Error as error:
            # A page or browser that hangs is quiet too, but leaves frames unfinished.
            if self._unfinished or not isinstance(error, QuietError):
                self.notes = (CUT_SHORT,)
            if self._warmup and not self.recorder.frame_count:
                self._keep_warmup()
            if interrupt.requested:
                return  # A service manager signals every process, the browser included.
            # A recording for so many seconds does not mind if the page rests in them.
            may_end = self._length.may_end or self._length.seconds is not None
            if not (isinstance(error, QuietError) and may_end and self.recorder.frame_count):
                raise
            note("The page stopped submitting work, so the recording ends here.")
        if self.recorder.full:
            note("Stopped early, because a capture can hold no more.")

    def _collect(self, source: Source, interrupt: Interrupt) -> None:
        source.send(SetTiming(True))
        self._heard_at = time.monotonic()
        with progress("Waiting for the first frame") as advance:
            while not (self._is_complete() or interrupt.requested):
                for report in source.poll(self._wait_s()):
                    self.take(report)
                if time.monotonic() - self._heard_at > self._length.silence_s:
                    raise Error(f"No frame arrived for {self._length.silence_s:g} s.")
                if self._length.runs:
                    self._counter.update()
                if count := len(self._counter.runs):
                    advance(f"{count:,} runs", self._fraction())
                elif count := self.recorder.frame_count:
                    advance(f"{count:,} frames", self._fraction())
                elif self.skipped:
                    advance("Warming up", 0)
        if not self._is_complete() or self._length.frames is None:
            self._collect_the_rest(source)
        if (wanted := self._length.runs) and self._fraction() >= 1:
            runs = find_runs(self.recorder.streams, self._length.run_name)
            self.recorder.end_at(runs[:wanted][-1].end_ms if runs else math.inf)

    def _collect_the_rest(self, source: Source) -> None:
        """What the browser still holds, when time or a Ctrl-C has ended the recording."""
        # What goes wrong after the last frame does not spoil the recording.
        with contextlib.suppress(Error):
            if self._can_flush:
                source.send(Flush())
            for report in source.poll(0):
                self.take(report)

    def _wait_s(self) -> float:
        if self._length.seconds is None:
            return _POLL_S
        return max(0, min(_POLL_S, self._length.seconds * (1 - self._fraction())))

    def _fraction(self) -> float:
        if self._length.runs is not None:
            return len(self._counter.runs) / self._length.runs
        if self._length.frames is not None:
            return self.recorder.frame_count / self._length.frames
        if self._length.seconds is not None and self._started_at is not None:
            return (time.monotonic() - self._started_at) / self._length.seconds
        return 0.0

    def _is_complete(self) -> bool:
        return self.recorder.full or self._fraction() >= 1

    def take(self, report: Report) -> None:
        """Takes in one report, for a caller that has no source to `run`."""
        match report:
            case Frames():
                self._take_frames(report)
            case Marks() | Faults():
                self.recorder.feed(report)
            case Hello(capabilities):
                self._can_flush = Capability.FLUSH in capabilities
            case _ if self._is_complete():
                pass  # What goes wrong after the last frame does not spoil the recording.
            case StreamOpened():
                self._seen[report.stream.id] = 0
                self.recorder.feed(report)
            case Problem(cause=ProblemCause.DEVICE_LOST):
                self._tell(report, "The GPU device was lost. Recording goes on with the next one.")
            case Problem(cause=ProblemCause.INTERNAL) if self._foreign:
                self._tell(report, str(problem_error(report)))
            case Problem():
                raise problem_error(report)
            case SourceStatus(timing=TimingState.UNSUPPORTED) if not self._length.needs_gpu_times:
                pass
            case SourceStatus(timing=TimingState.UNSUPPORTED | TimingState.FAILED):
                raise Error(f"GPU timing is not available. {why_untimed(report)}".strip())

    def _take_frames(self, report: Frames) -> None:
        self._heard_at = time.monotonic()
        warm = []
        for frame in report.frames:
            self._unfinished = frame.lost is LostReason.ABANDONED
            self._seen[report.stream] += 1
            if self._seen[report.stream] > self._length.warmup_frames:
                warm.append(frame)
                continue
            self.recorder.skip(report.stream, frame)
            if self._started_at is None:
                self._warmup.append(Frames(report.stream, [frame]))
                self.skipped += 1
        if warm:
            span_s = (warm[-1].cpu_start_ms - warm[0].cpu_start_ms) / 1000
            self._started_at = self._started_at or self._heard_at - min(_BATCH_S, max(0, span_s))
            self._warmup.clear()
            self._keep(Frames(report.stream, warm))

    def _tell(self, problem: Problem, text: str) -> None:
        if problem.cause not in self._told:
            self._told.add(problem.cause)
            note(text)

    def _keep(self, report: Frames) -> None:
        wanted = self._length.frames
        room = None if wanted is None else wanted - self.recorder.frame_count
        self.recorder.feed(Frames(report.stream, report.frames[:room]))

    def _keep_warmup(self) -> None:
        note("The target stopped before its warm-up was over, so the warm-up's frames are kept.")
        self.skipped -= len(self._warmup)
        for report in self._warmup:
            self._keep(report)
