"""Runs a batch of trials in one submit, and reads back what each took."""

import asyncio
import math
import time
from array import array
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace

from pyengine.capture.model import LostReason, RawFrame
from pyengine.frames.durations import costs_ns
from pyengine.frames.validity import Validator
from pyengine.gpu.flags import BufferUsage
from pyengine.protocol import Reply
from pyengine.replay.executor import CommandList, Executor, Timed
from pyengine.replay.frame import ENCODER, RENDER, Ref
from pyengine.replay.program import MARKER, Programs
from pyengine.replay.trial import Trial

# The most that a set holds. Each trial takes two, and so does the reference.
_QUERIES = 4096
#: A batch takes no more once it has this many, except to finish a playthrough.
MAX_TRIALS = 255
MAX_PLAYTHROUGH_TRIALS = _QUERIES // 2 - 1 - MAX_TRIALS

_QUERY_BYTES = 8
_MAX_WORKGROUPS = 65_535
_MAX_BALLAST = 32
# Fifteen steps of a stock Chrome's clock, so that one reading tells a change of speed.
_REFERENCE_NS = 1_000_000
_WARM_UP_MS = 400
# Enough to learn the clock's step, if the timestamps are valid.
_STEP_BATCHES = 32
_WARM_UP_SUBMIT_MS = 15
# Reading a batch back and keeping its samples takes about half as long as encoding it.
_CPU_PER_ENCODE = 1.5
# The time of a smaller batch is mostly that of the set-up which travels with it.
_TELLING_CALLS = 64


def now_ms() -> float:
    """Returns a monotonic time in milliseconds."""
    return time.perf_counter() * 1000


@dataclass(frozen=True, slots=True)
class BatchTimes:
    """The GPU times of one batch: its reference dispatch's, and each trial's."""

    reference_ns: int | None
    #: Each trial's cost, or why it has none.
    trials: Sequence[int | LostReason]
    #: What the GPU spent between the trials, mostly on restoring their inputs.
    between_ns: int


class BatchTimer:
    """Times batches of trials. Each opens with a fixed dispatch that shows the GPU's speed."""

    def __init__(self, executor: Executor, *, keep_loaded: bool, apart: bool = False) -> None:
        """With `apart`, a marker goes before each render trial, which else overlaps the last."""
        self._executor = executor
        self._keep_loaded, self._apart = keep_loaded, apart
        self._validator = Validator()
        self._batches = 0
        self._reference_ms = self._call_ms = 0.0
        self._readbacks: list[Ref] = []
        self._endings: dict[tuple[Ref, int], CommandList] = {}
        # No label: Metal allows a process few labelled sets.
        self._queries = executor.create("createQuerySet", {"type": "timestamp", "count": _QUERIES})
        self._resolved = self._buffer(BufferUsage.QUERY_RESOLVE | BufferUsage.COPY_SRC)
        self._sink = [{"buffer": self._buffer(BufferUsage.STORAGE)}]
        self._programs = Programs(executor)
        self._marker = self._programs.dispatch(MARKER, [], 1)
        self._size_reference(1)

    @property
    def clock_step_ns(self) -> int | None:
        """The step of the GPU's clock, or None until it is known."""
        return self._validator.clock_step_ns

    async def warm_up(self) -> None:
        """Bring the GPU up to speed. Meanwhile learn the step, and size the reference for good."""
        until_ms = now_ms() + (_WARM_UP_MS if self._keep_loaded else 0)
        while True:
            # Below 0, the time that the trials occupy the GPU is made up with ballast.
            times = await self.submit([], -_WARM_UP_SUBMIT_MS)
            short = times.reference_ns is not None and times.reference_ns < _REFERENCE_NS / 1.5
            if short and self._workgroups < _MAX_WORKGROUPS:
                factor = min(8, _REFERENCE_NS / (times.reference_ns or 1))
                self._size_reference(min(_MAX_WORKGROUPS, math.ceil(self._workgroups * factor)))
            elif now_ms() >= until_ms and (self.clock_step_ns or self._batches > _STEP_BATCHES):
                return

    def submit(self, trials: Sequence[Trial], busy_ms: float) -> asyncio.Future[BatchTimes]:
        """Starts a batch that should occupy the GPU for `busy_ms`, and returns its future."""
        items: list[CommandList | Timed] = [Timed(self._reference, 0, 1)]
        for slot, trial in enumerate(trials, 1):
            if trial.rewinds:
                self._executor.run(items, self._queries)
                self._executor.seek([])
                items = []
            items += [*trial.leading, *self._timed(trial, 2 * slot)]
        calls = sum(trial.size for trial in trials)
        if self._keep_loaded and self._reference_ms:
            # A GPU that waits for the encoding would lower its speed.
            idle_ms = calls * self._call_ms * _CPU_PER_ENCODE - busy_ms
            items += [self._ballast] * min(_MAX_BALLAST, round(idle_ms / self._reference_ms))
        usage = BufferUsage.MAP_READ | BufferUsage.COPY_DST
        readback = self._readbacks.pop() if self._readbacks else self._buffer(usage)
        queries = 2 * (len(trials) + 1)
        self._executor.run([*items, self._ending(readback, queries)], self._queries)
        reply = self._executor.read(readback, queries * _QUERY_BYTES)
        self._batches += 1
        frame = RawFrame(self._batches, (), (), now_ms())
        return asyncio.ensure_future(self._settle(reply, frame, readback, calls))

    def _buffer(self, usage: int) -> Ref:
        descriptor = {"size": _QUERIES * _QUERY_BYTES, "usage": usage}
        return self._executor.create("createBuffer", descriptor)

    def _size_reference(self, workgroups: int) -> None:
        self._workgroups = workgroups
        self._reference = self._programs.dispatch("reference.wgsl", self._sink, workgroups)
        self._ballast = replace(self._reference, descriptor={"label": "GPU Lens ballast"})

    def _timed(self, trial: Trial, query: int) -> list[CommandList | Timed]:
        restoring = [trial.restoring] if trial.restoring else []
        # In a playthrough, passes overlap as they do in the frame.
        restoring += [self._marker] * (self._apart and trial.on == RENDER and not trial.follows)
        if trial.on == ENCODER:
            return [Timed(self._marker, None, query), trial, Timed(self._marker, None, query + 1)]
        items: list[CommandList | Timed] = []
        for turn in range(1, trial.repeats + 1):
            begin, end = query if turn == 1 else None, query + 1 if turn == trial.repeats else None
            items += [*restoring, Timed(trial, begin, end)]
        return items

    def _ending(self, readback: Ref, queries: int) -> CommandList:
        if (readback, queries) not in self._endings:
            resolve = ("resolveQuerySet", (self._queries, 0, queries, self._resolved, 0))
            copy = ("copyBufferToBuffer", (self._resolved, 0, readback, 0, queries * _QUERY_BYTES))
            self._endings[readback, queries] = CommandList(ENCODER, [resolve, copy])
        return self._endings[readback, queries]

    async def _settle(
        self, pending: Awaitable[Reply], frame: RawFrame, readback: Ref, calls: int
    ) -> BatchTimes:
        reply = await pending
        self._readbacks.append(readback)
        if calls >= _TELLING_CALLS:
            self._call_ms = reply.busy_ms / calls
        frame.stamps, frame.cpu_read_ms = array("Q", reply.data), now_ms()
        checked = self._validator.check(frame)
        spans = checked.spans
        costs = costs_ns(spans, checked.earlier_end_ns)
        if costs[0]:
            self._reference_ms = costs[0] / 1e6
        timed = list(filter(None, spans))
        between_ns = timed[-1][1] - timed[0][0] - sum(filter(None, costs)) if timed else 0
        outcomes = [checked.lost[i] if cost is None else cost for i, cost in enumerate(costs)]
        return BatchTimes(costs[0], outcomes[1:], max(0, between_ns))
