"""Finds the runs of a page with no animation: one inference, or one token, each.

docs/runs.md gives the rules. Times here count from 1970, so that devices can share a run.
"""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pyengine.analysis.stream_history import StreamHistory
from pyengine.capture.model import CpuEventKind, Mark, MarkKind, RawFrame
from pyengine.frames.validity import CheckedFrame
from pyengine.grouping import grouped

#: What begins this soon after something else has ended follows on from it.
_AT_ONCE_MS = 2.0
#: A page that waits for this many readbacks takes its results that way.
_ROUTINE_READBACKS = 3
_NEARLY_ALL = 0.9


@dataclass(slots=True)
class Submit:
    """A frame that is one submit outside any animation, with its stream."""

    frame: CheckedFrame
    stream: StreamHistory

    @property
    def start_ms(self) -> float:
        """When the page began to encode the submit."""
        return self.stream.info.cpu_origin_ms + self.frame.raw.cpu_start_ms

    @property
    def end_ms(self) -> float:
        """When the call of `submit` returned."""
        return self.start_ms + (self.frame.raw.cpu_encode_ms or 0)

    @property
    def unbroken(self) -> bool:
        """Whether the page's thread had not been idle since the submit or the wait before."""
        return bool(self.frame.raw.submit and self.frame.raw.submit.unbroken)

    @property
    def does_work(self) -> bool:
        """Whether the submit draws or computes, or was lost, and does not only copy."""
        return bool(self.frame.raw.draws_or_computes or self.frame.raw.lost)


@dataclass(slots=True)
class Run:
    """One inference or one token: its submits, and when it began and ended."""

    submits: list[Submit]
    start_ms: float
    end_ms: float
    #: How long the page's thread worked, up to the last submit.
    cpu_ms: float = 0.0
    #: Its place among the runs that were found, from 0.
    number: int = 0

    @property
    def wall_ms(self) -> float:
        """The time from the run's start to its end."""
        return self.end_ms - self.start_ms

    @property
    def frames(self) -> list[RawFrame]:
        """The raw frame of each submit."""
        return [submit.frame.raw for submit in self.submits]


def is_animated(frames: Sequence[CheckedFrame]) -> bool:
    """Returns whether at least half of the frames that do work are animation frames."""
    raws = [frame.raw for frame in frames]
    working = [raw for raw in raws if raw.draws_or_computes] or raws
    return 2 * sum(raw.submit is not None for raw in working) <= len(working)


def measure_names(streams: Sequence[StreamHistory]) -> list[str]:
    """Returns the names of the page's `performance.measure` entries, sorted."""
    marks = (mark for stream in streams for mark in stream.marks)
    return sorted({mark.name for mark in marks if mark.kind is MarkKind.MEASURE})


def find_runs(streams: Sequence[StreamHistory], name: str = "") -> list[Run]:
    """Returns the whole runs, oldest first. With `name`, they are the measures so named."""
    marked = (stream for stream in streams if stream.marks and not is_animated(stream.frames))
    threads = grouped(marked, lambda stream: stream.info.cpu_origin_ms)
    runs = (run for thread in threads.values() for run in _Thread(thread).runs(name))
    ordered = sorted(runs, key=lambda run: run.start_ms)
    return [replace(run, number=number) for number, run in enumerate(ordered)]


class _Thread:
    """The devices of one document or worker."""

    def __init__(self, streams: list[StreamHistory]) -> None:
        self._streams = streams
        self._origin_ms = streams[0].info.cpu_origin_ms
        marks = [mark for stream in streams for mark in stream.marks]
        self._resumed_ms = sorted(self._end(m) for m in marks if m.kind is not MarkKind.MEASURE)
        self._held_ms = sorted(self._end(m) for m in marks if m.kind is MarkKind.HELD)

    def runs(self, name: str) -> Iterator[Run]:
        awaited = (run for stream in self._streams for run in self._awaited(stream))
        for run in self._measured(name) if name else awaited:
            held = bisect.bisect_left(self._held_ms, run.start_ms)
            if held == bisect.bisect_right(self._held_ms, run.end_ms):
                run.cpu_ms = self._cpu_ms(run)
                yield run

    def _end(self, mark: Mark) -> float:
        return self._origin_ms + mark.end_ms

    def _last_resumed(self, before_ms: float, otherwise_ms: float) -> float:
        at = bisect.bisect_right(self._resumed_ms, before_ms)
        return self._resumed_ms[at - 1] if at else otherwise_ms

    def _cpu_ms(self, run: Run) -> float:
        total, cursor = 0.0, run.start_ms
        for index, submit in enumerate(run.submits):
            begin = submit.start_ms
            # Before a device's first submit, the page has been waiting for the device.
            if submit.unbroken or (not index and submit.frame.raw.number):
                begin = self._last_resumed(begin, cursor)
            total += max(0, submit.end_ms - max(begin, cursor))
            cursor = max(cursor, submit.end_ms)
        return min(total, run.wall_ms)

    def _measured(self, name: str) -> Iterator[Run]:
        submits = [Submit(frame, stream) for stream in self._streams for frame in stream.frames]
        submits.sort(key=lambda submit: submit.end_ms)
        ends_ms = [submit.end_ms for submit in submits]
        taken_ms = 0.0
        for stream in self._streams:
            numbers = {frame.raw.number for frame in stream.frames}
            for mark in stream.marks:
                start_ms, end_ms = self._origin_ms + mark.start_ms, self._end(mark)
                named = mark.kind is MarkKind.MEASURE and mark.name == name
                # Of measures that overlap, the first has the submits.
                if not named or mark.by_end - 1 not in numbers or start_ms < taken_ms - _AT_ONCE_MS:
                    continue
                first = bisect.bisect_right(ends_ms, max(start_ms, taken_ms))
                inside = submits[first : bisect.bisect_right(ends_ms, end_ms)]
                cut = not first and submits[0].unbroken and submits[0].frame.raw.number > 0
                if inside and not cut and _is_whole(inside):
                    taken_ms = end_ms
                    yield Run(inside, start_ms, end_ms)

    def _awaited(self, stream: StreamHistory) -> list[Run]:
        submits = [Submit(frame, stream) for frame in stream.frames]
        submits.sort(key=lambda submit: submit.frame.raw.number)
        numbers = [submit.frame.raw.number for submit in submits]
        working = [index for index, submit in enumerate(submits) if submit.does_work]
        runs: list[Run] = []
        last: Run | None = None
        taken = 0
        for wait in _ending_waits(stream, submits):
            stop, end_ms = bisect.bisect_left(numbers, wait.by_end), self._end(wait)
            at = bisect.bisect_left(working, taken)
            may_end = wait.kind is not MarkKind.SCOPE and at < len(working)
            if may_end and (first := working[at]) < stop:
                while first > taken and submits[first].unbroken:
                    first -= 1
                start_ms = max(self._start_ms(submits[first]), last.end_ms if last else 0)
                last = Run(submits[first:stop], start_ms, max(start_ms, end_ms))
                # Timing may have begun, or begun again, in the middle of it.
                follows = numbers[first] == (numbers[first - 1] + 1 if first else 0)
                if _is_whole(last.submits) and (follows or not submits[first].unbroken):
                    runs.append(last)
            elif last and self._is_another_output(wait, last, submits, slice(taken, stop)):
                last.submits += submits[taken:stop]
                last.end_ms = max(last.end_ms, end_ms)
            else:
                continue
            taken = max(taken, stop)
        return runs

    def _is_another_output(self, wait: Mark, run: Run, submits: list[Submit], new: slice) -> bool:
        at_once = self._origin_ms + wait.start_ms <= run.end_ms + _AT_ONCE_MS
        if new.start >= new.stop:
            # A busy machine can stretch any time, but not make the thread go idle.
            return at_once or (wait.kind is MarkKind.SCOPE and wait.unbroken)
        return wait.kind is MarkKind.READBACK and (at_once or submits[new.start].unbroken)

    def _start_ms(self, first: Submit) -> float:
        """Where the page went straight on from a wait, or else at the uploads that lead to it."""
        start_ms = first.start_ms
        if first.unbroken:
            return self._last_resumed(start_ms, start_ms)
        events = first.frame.raw.cpu_events
        for event in sorted(events, key=lambda event: -event.start_ms - event.duration_ms):
            began_ms = self._origin_ms + event.start_ms
            leads_on = began_ms + event.duration_ms > start_ms - _AT_ONCE_MS
            if leads_on and event.kind is not CpuEventKind.READBACK:
                start_ms = min(start_ms, began_ms)
        return start_ms


def _is_whole(submits: Sequence[Submit]) -> bool:
    return all(
        after.frame.raw.number == before.frame.raw.number + 1
        for before, after in itertools.pairwise(submits)
        if before.stream is after.stream
    )


def _ending_waits(stream: StreamHistory, submits: Sequence[Submit]) -> list[Mark]:
    """The waits that the page awaited, as far as that shows: it began no work meanwhile."""
    by_number = {submit.frame.raw.number: submit for submit in submits}
    working = [number for number, submit in by_number.items() if submit.does_work]
    idle = [
        mark
        for mark in stream.marks
        if mark.kind in (MarkKind.READBACK, MarkKind.QUEUE) and mark.by_end - 1 in by_number
        if bisect.bisect_left(working, mark.before) == bisect.bisect_left(working, mark.by_end)
    ]
    read = {mark.by_end for mark in idle if mark.kind is MarkKind.READBACK}
    # A wait that only recycles buffers also looks idle, if the page happens to yield after it.
    others = {mark.by_end for mark in idle} - read
    went_on = [by_number[number].unbroken for number in others if number in by_number]
    if len(read) >= _ROUTINE_READBACKS and sum(went_on) < _NEARLY_ALL * len(went_on):
        idle = [mark for mark in idle if mark.by_end in read]
    idle += [mark for mark in stream.marks if mark.kind is MarkKind.SCOPE]
    return sorted(idle, key=lambda mark: (mark.by_end, mark.start_ms))
