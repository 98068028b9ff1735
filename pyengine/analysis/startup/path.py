"""Finds the path that decided how long a start took.

It is walked backwards from the end. While a thread works, the time is that work's. Where the thread
was idle, the path goes to what woke it, such as a download, a worker or the GPU process, and
follows that to its own beginning. Whatever ran beside the path cost the start nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from pyengine.analysis.lanes.stacks import Activity
from pyengine.analysis.lanes.threads import SampledThread
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.startup.ending import Ending
from pyengine.analysis.startup.phases import Cause, Phase, SampleCauses
from pyengine.analysis.startup.pipelines import IN_BACKGROUND, Pipeline
from pyengine.capture.loading import LoadLog, Wait, WaitKind
from pyengine.capture.model import MarkKind
from pyengine.capture.tracks import SpanKind

_Cells = NDArray[np.intp]
#: Time is cut into cells this short, or into this many.
_CELL_MS, _MOST_CELLS = 0.25, 200_000
#: A thread hears of the end of a wait this soon after it has woken, at most.
_WAKING_MS = 20
#: Shorter work in another thread wakes nobody, and shorter pauses of the GPU process are none.
_BRIEF_MS = 3
_PHASES: dict[str, Phase] = {
    WaitKind.DOWNLOAD: Phase.DOWNLOAD,
    WaitKind.STORAGE: Phase.STORAGE,
    WaitKind.DEVICE: Phase.DEVICE,
    WaitKind.WASM: Phase.SCRIPT,
    WaitKind.DECODE: Phase.UPLOADS,
}


@dataclass(frozen=True, slots=True)
class Step:
    """A stretch of the path. Its start counts from the navigation."""

    cause: Cause
    start_ms: float
    ms: float


class _Waited(NamedTuple):
    """Something that an idle thread may have been waiting for, in cells."""

    start: int
    end: int
    #: None for another thread's work.
    cause: Cause | None
    #: The thread that asked for it, or that works. -1 if that is not known.
    thread: int = -1
    #: Whether it queues behind the GPU process's other work.
    on_gpu: bool = False


def deciding_path(
    recorder: Recorder, pipelines: Sequence[Pipeline], ending: Ending, since_ms: float
) -> list[Step]:
    """Returns steps that fill the time from `since_ms` to the ending, in order."""
    if ending.ended_ms <= since_ms:
        return []
    return _Walk(recorder, pipelines, ending, since_ms).steps()


class _Walk:
    def __init__(
        self, recorder: Recorder, pipelines: Sequence[Pipeline], ending: Ending, since_ms: float
    ) -> None:
        self._recorder, self._ending, self._since_ms = recorder, ending, since_ms
        whole_ms = ending.ended_ms - since_ms
        self._count = max(1, min(_MOST_CELLS, round(whole_ms / _CELL_MS)))
        self._cell_ms = whole_ms / self._count
        #: Each cell of a lane has a cause's number. In all but the path, 0 is idle.
        self._numbers = {Cause(Phase.OTHER): 0}
        self._path = np.zeros(self._count, np.intp)
        self._threads = [self._thread_lane(thread) for thread in recorder.lanes.threads]
        self._gpu_process = self._gpu_process_lane(pipelines)
        self._backlogs = _stretches(self._gpu_process > 0, self._cells(_BRIEF_MS))
        self._waits = [each for each in self._find_waits(pipelines) if each.start < each.end]
        table = np.array([(w.start, w.end, w.thread, w.cause is None) for w in self._waits])
        self._starts, self._ends, self._owners, self._is_work = table.reshape(-1, 4).T

    def steps(self) -> list[Step]:
        at, thread = self._count, self._thread_of(self._ending.origin_ms)
        # For each cell, where its stretch of work or of idleness begins.
        begins = [_beginnings(lane > 0) for lane in self._threads]
        while at > 0:
            since = int(begins[thread][at - 1]) if thread >= 0 else 0
            if thread >= 0 and self._threads[thread][at - 1]:
                self._path[since:at] = self._threads[thread][since:at]
                at = since
            else:
                at, thread = self._cross_idle(since, at, thread)
        causes, edges = list(self._numbers), np.flatnonzero(np.diff(self._path, prepend=-1))
        offset_ms, lengths = self._since_ms - self._ending.began_ms, np.diff([*edges, self._count])
        return [
            Step(causes[self._path[cell]], offset_ms + cell * self._cell_ms, n * self._cell_ms)
            for cell, n in zip(edges.tolist(), lengths.tolist(), strict=True)
        ]

    def _cross_idle(self, since: int, at: int, thread: int) -> tuple[int, int]:
        """Accounts for a thread's idle time up to `at`. Returns where the path goes on."""
        others = (self._owners != thread) | (self._is_work == 0)
        beside = np.flatnonzero((self._starts < at) & (self._ends > since) & others)
        ended = beside[self._ends[beside] <= at + self._cells(_WAKING_MS)]
        woke = self._waits[ended[np.argmin(abs(self._ends[ended] - at))]] if ended.size else None
        until = min(at, woke.end) if woke else since
        # What is still under way explains the rest. Of several, the one that ends first does.
        for index in beside[np.argsort(-self._ends[beside])].tolist():
            wait = self._waits[index]
            if wait.end > until and wait.end <= self._count:
                self._charge(wait, max(wait.start, until), min(wait.end, at))
        if woke is None:
            return since, thread
        if woke.cause is None:
            return until, woke.thread
        start = max(0, woke.start)
        if woke.on_gpu:
            start = next((first for first, end in self._backlogs if first < start < end), start)
        self._charge(woke, start, until)
        return start, thread if woke.thread < 0 else woke.thread

    def _charge(self, wait: _Waited, start: int, end: int) -> None:
        cells = slice(max(0, start), end)
        if wait.cause is None:
            self._path[cells] = self._threads[wait.thread][cells]
        elif wait.on_gpu:
            work = self._gpu_process[cells]
            self._path[cells] = np.where(work > 0, work, self._number(wait.cause))
        else:
            self._path[cells] = self._number(wait.cause)

    def _number(self, cause: Cause | None) -> int:
        return self._numbers.setdefault(cause, len(self._numbers)) if cause else 0

    def _cells(self, ms: float) -> int:
        return round(ms / self._cell_ms)

    def _cell(self, moment_ms: float) -> int:
        return max(0, self._cells(moment_ms - self._since_ms))

    def _thread_of(self, origin_ms: float) -> int:
        threads = enumerate(self._recorder.lanes.threads)
        return next((at for at, each in threads if origin_ms in each.thread.origins_ms), -1)

    def _thread_lane(self, thread: SampledThread) -> _Cells:
        causes, kinds = SampleCauses(thread.stacks), len(Activity)
        keys, which = np.unique(thread.nodes * kinds + thread.activities, return_inverse=True)
        numbers = [self._number(causes.of(k // kinds, Activity(k % kinds))) for k in keys.tolist()]
        by_sample = np.concatenate([[0], np.array(numbers, np.intp)[which], [0]])
        middles_ms = self._since_ms + (np.arange(self._count) + 0.5) * self._cell_ms
        return np.asarray(by_sample[np.searchsorted(thread.edges_ms, middles_ms)], np.intp)

    def _gpu_process_lane(self, pipelines: Sequence[Pipeline]) -> _Cells:
        lanes, lane = self._recorder.lanes, np.zeros(self._count, np.intp)
        software = any(stream.info.adapter.software for stream in self._recorder.streams)
        window = self._since_ms, self._ending.ended_ms
        compiles = [s for s in lanes.spans(SpanKind.COMPILE, *window) if s.name != IN_BACKGROUND]
        # A software adapter does its own work while the GPU process waits inside such a span.
        painted = [
            (span, Cause(Phase.GPU if software and waits else Phase.BROWSER))
            for span in lanes.spans(SpanKind.WEBGPU, *window)
            for waits in [span.cpu_ms is not None and span.cpu_ms < span.duration_ms / 2]
        ]
        painted += [(span, Cause(Phase.COMPILE)) for span in compiles]
        painted += [
            (span, _compiling(pipeline))
            for pipeline in pipelines
            for span in pipeline.spans
            if span.name != IN_BACKGROUND
        ]
        for span, cause in painted:
            ends_ms = span.start_ms, span.start_ms + span.duration_ms
            lane[slice(*map(self._cell, ends_ms))] = self._number(cause)
        return lane

    def _find_waits(self, pipelines: Sequence[Pipeline]) -> Iterator[_Waited]:
        def waited(origin_ms: float, start_ms: float, end_ms: float, cause: Cause) -> _Waited:
            start, end = self._cell(origin_ms + start_ms), self._cell(origin_ms + end_ms)
            on_gpu = cause.phase in (Phase.GPU, Phase.COMPILE)
            return _Waited(start, end, cause, self._thread_of(origin_ms), on_gpu)

        logs = self._recorder.lanes.logs
        for log in logs:
            for start_ms, end_ms, cause in _logged_waits(log):
                yield waited(log.origin_ms, start_ms, end_ms, cause)
        for span in self._recorder.lanes.spans(SpanKind.PARSE, 0, self._ending.ended_ms):
            end_ms = span.start_ms + span.duration_ms
            start_ms = _arrived_ms(logs, (".js", ".mjs"), span.start_ms, end_ms)
            yield waited(0, start_ms, end_ms, Cause(Phase.PAGE, "parsing scripts"))
        for stream in self._recorder.streams:
            for mark in stream.marks:
                if mark.kind in (MarkKind.READBACK, MarkKind.QUEUE, MarkKind.SCOPE):
                    yield waited(stream.info.cpu_origin_ms, mark.start_ms, mark.end_ms, _ON_GPU)
        for pipeline in pipelines:
            if pipeline.ready_ms is not None:
                yield waited(0, pipeline.called_ms, pipeline.ready_ms, _compiling(pipeline))
        for start, end in self._backlogs:
            if end - start >= self._cells(_BRIEF_MS):
                yield _Waited(start, end, Cause(Phase.BROWSER), on_gpu=True)
        for thread, lane in enumerate(self._threads):
            for start, end in _stretches(lane > 0, 0):
                if end - start >= self._cells(_BRIEF_MS):
                    yield _Waited(start, end, None, thread)


_ON_GPU = Cause(Phase.GPU)


def _compiling(pipeline: Pipeline) -> Cause:
    return Cause(Phase.COMPILE, pipeline.name, pipeline.source)


def download_name(wait: Wait) -> str:
    """Returns the path of a download, which is the same on any port."""
    return urlsplit(wait.address).path.lstrip("/") or "the document"


def _arrived_ms(
    logs: Sequence[LoadLog], suffixes: tuple[str, ...], start_ms: float, end_ms: float
) -> float:
    """Returns when the last such file arrived between two moments, or else the first moment."""
    ends_ms = (
        log.origin_ms + wait.end_ms
        for log in logs
        for wait in log.waits
        if wait.kind == WaitKind.DOWNLOAD and urlsplit(wait.address).path.endswith(suffixes)
    )
    return max([start_ms, *(ms for ms in ends_ms if ms <= end_ms)])


def _logged_waits(log: LoadLog) -> Iterator[tuple[float, float, Cause]]:
    downloads = [each for each in log.waits if each.kind == WaitKind.DOWNLOAD]
    arrived_ms = {each.address: each.end_ms for each in downloads}
    for wait in log.waits:
        start_ms, name = wait.start_ms, wait.name
        if wait.kind == WaitKind.DOWNLOAD:
            name = download_name(wait)
        elif wait.kind == WaitKind.WASM:
            name = "compiling WebAssembly"
        # Reading a response, or compiling it as it comes, is mostly a wait for its download.
        if wait.name.endswith("Streaming"):
            moments_ms = log.origin_ms + start_ms, log.origin_ms + wait.end_ms
            start_ms = _arrived_ms([log], (".wasm",), *moments_ms) - log.origin_ms
        elif wait.kind == WaitKind.STORAGE and arrived_ms.get(wait.address, 0) <= wait.end_ms:
            start_ms = max(start_ms, arrived_ms.get(wait.address, 0))
        if wait.kind in _PHASES and not name.endswith("favicon.ico"):
            yield start_ms, wait.end_ms, Cause(_PHASES[wait.kind], name)
    for first in log.firsts.values():
        if first.done_ms is not None:
            yield first.submit_ms, first.done_ms, _ON_GPU


def _beginnings(busy: NDArray[np.bool_]) -> _Cells:
    changes = np.append(True, busy[1:] != busy[:-1])
    return np.asarray(np.maximum.accumulate(np.where(changes, np.arange(len(busy)), 0)), np.intp)


def _stretches(busy: NDArray[np.bool_], longest_pause: int) -> list[tuple[int, int]]:
    cells = np.flatnonzero(busy)
    parts = np.split(cells, np.flatnonzero(np.diff(cells) > longest_pause + 1) + 1)
    return [(int(part[0]), int(part[-1]) + 1) for part in parts if part.size]
