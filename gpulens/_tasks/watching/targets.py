"""Runs a measurement that does not replay, on a page, a scene or a capture."""

import contextlib
import dataclasses
import functools
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gpulens._errors import Error, InputError, QuietError
from gpulens._listener import note
from gpulens._sources.opener import Opener, Setup, start_opener
from gpulens._sources.page import PageSource
from gpulens._sources.source import Source
from gpulens._sources.target import PageTarget, Target
from gpulens._tasks.captures import open_capture
from gpulens._tasks.counting_runs import why_no_runs
from gpulens._tasks.frame_choosers import UsualRunChooser
from gpulens._tasks.record import record_source
from gpulens._tasks.recording import Length
from gpulens._tasks.watching import sampling, visits
from pyengine.analysis.lanes.calls import end_of, whole_units
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import find_runs, is_animated
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.model import StreamInfo
from pyengine.capture.tracks import Collector
from pyengine.measurements.live import LiveTarget
from pyengine.measurements.registry import Entry
from pyengine.measurements.sections import result_of
from pyengine.protocol import Flush, StreamOpened
from pyengine.protocol.reports import RemediableError

_WARM_UP_S, _SAMPLING_S = 1.0, 3.0
#: Calls are counted until there are this many whole frames or runs, or with one, for this long.
_COUNTED_UNITS, _COUNTING_S = 5, 1.0
#: How long the user has to make an attached page draw, if it does so only on demand.
_ATTACHED_PATIENCE_S = 10


def watch(target: Target | Path, setup: Setup, entry: Entry, options: Any) -> tuple[Recorder, Any]:
    """Returns the frames that were watched, and the saved result, which they also hold."""
    if isinstance(target, Path):
        recorder = open_capture(target)
        earlier = [each for each in recorder.measurements if each.kind == entry.name]
        with contextlib.suppress(codec.DecodeError):
            if earlier:
                return recorder, result_of(earlier[-1])
        return _run(entry, _Capture(recorder), options)
    with contextlib.ExitStack() as stack:
        return _run(entry, _Opened(stack, target, setup), options)


def watch_attached(
    page: PageSource, streams: Iterable[StreamInfo], entry: Entry, options: Any
) -> Any:
    """Returns the saved result for a page that is open already, and has these streams."""
    try:
        return _run(entry, _Attached(page, streams), options)[1]
    finally:
        # Whatever a cancel or a failure has left running.
        if page.collectors.running and not page.failure():
            page.stop_collecting()


def sample_page(target: Target, setup: Setup, run: str | None) -> Recorder:
    """Returns a few seconds of a page's frames, with their samples."""
    with contextlib.ExitStack() as stack:
        return _Opened(stack, target, setup).watch(None, _SAMPLING_S, run)


def _run(entry: Entry, target: LiveTarget, options: Any) -> tuple[Recorder, Any]:
    try:
        recorder, result = entry.module("watch").run(target, options)
    except RemediableError as error:
        raise Error(str(error)) from None
    recorder.measurements.append(Measurement(entry.name, None, codec.encode(result)))
    return recorder, result


def _named_runs(recorder: Recorder, run: str | None) -> Recorder:
    if run:
        if not find_runs(recorder.streams, run):
            raise InputError(why_no_runs(recorder, run))
        recorder.conditions = dataclasses.replace(recorder.conditions, run_name=run)
    return recorder


class _Capture:
    """A file as a `LiveTarget`. It has what was collected when it was recorded."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def watch(self, frames: int | None, seconds: float | None, run: str | None) -> Recorder:
        return _named_runs(self._recorder, run)

    def count_calls(self) -> None:
        return None

    def visits(self, repeats: int, seconds: float, run: str | None) -> list[list[Recorder]]:
        conditions = self._recorder.conditions
        self._recorder.conditions = dataclasses.replace(conditions, run_name=run or "")
        return [[self._recorder]]


class _Opened:
    """A page or a scene as a `LiveTarget`."""

    _source: Source
    _watched: Recorder

    def __init__(self, stack: contextlib.ExitStack, target: Target, setup: Setup) -> None:
        """Its browser starts when it is first needed, and ends with `stack`."""
        self._stack, self._target, self._setup = stack, target, setup
        self._has_finished = False

    @functools.cached_property
    def _opener(self) -> Opener:
        return self._stack.enter_context(start_opener(sampling.sampled(self._setup)))

    def visits(self, repeats: int, seconds: float, run: str | None) -> Iterator[list[Recorder]]:
        setup = self._setup.collecting(*visits.EXPLAINING)
        return (visits.visit(self._target, setup, seconds, run) for _ in range(repeats))

    def watch(self, frames: int | None, seconds: float | None, run: str | None) -> Recorder:
        first_s = min(_WARM_UP_S, (seconds or _WARM_UP_S) / 3)
        recorder = self._open(sampling.warm_up(Length(seconds=first_s), frames))
        self._watched = recorder
        try:
            with sampling.keeping_tracks(self._source, recorder):
                sampling.watch_on(self._source, recorder, frames, (seconds or 0) - first_s)
                page, main = self._source, recorder.main
                if (
                    isinstance(page, PageSource)
                    and main
                    and not (frames and is_animated(main.frames))
                ):
                    UsualRunChooser(run, self._setup.page.timeout_s).watch(page, recorder)
        except QuietError:
            self._has_finished = True
        return _named_runs(recorder, run)

    def count_calls(self) -> Recorder | None:
        if not isinstance(self._source, PageSource):
            return None
        if not self._has_finished and (counted := self._count_from_now(self._source)):
            return counted
        if self._setup.page.reload:
            return None
        note("The page has finished its work, so it is loaded again to count its calls.")
        self._opener.close(self._source)
        self._opener.collect(Collector.CALLS)
        return self._count(self._open(Length(frames=1)), 0)

    def _open(self, first: Length) -> Recorder:
        source = self._source = self._opener.open(self._target, timing=True)
        foreign = isinstance(self._target, PageTarget)
        if isinstance(source, PageSource):
            source.may_finish = True
        silence_s = first.silence_s + self._setup.page.timeout_s
        first = dataclasses.replace(first, silence_s=silence_s, needs_gpu_times=not foreign)
        conditions = self._opener.conditions(self._target, source)
        return record_source(source, first, conditions, foreign=foreign).checked()

    def _count_from_now(self, page: PageSource) -> Recorder | None:
        recorder = Recorder()
        for stream in self._watched.streams:
            recorder.feed(StreamOpened(stream.info))
        page.start_collecting([Collector.CALLS])
        # What has come by now was not counted.
        page.send(Flush())
        with contextlib.suppress(QuietError):
            for report in page.poll(0):
                recorder.feed(report)
        latest = (
            each.main.frames[-1].raw
            for each in (self._watched, recorder)
            if each.main and each.main.frames
        )
        return self._count(recorder, max(end_of(raw) for raw in latest))

    def _count(self, recorder: Recorder, since_ms: float) -> Recorder | None:
        recorder.conditions = self._watched.conditions
        began_at = time.monotonic()

        def fraction() -> float:
            units, passed_s = len(whole_units(recorder, since_ms)), time.monotonic() - began_at
            patience_s = _COUNTING_S if units else self._setup.page.timeout_s
            return max(units / _COUNTED_UNITS, passed_s / patience_s)

        with contextlib.suppress(QuietError), sampling.keeping_tracks(self._source, recorder):
            sampling.feed_until(self._source, recorder, fraction, "Counting calls")
        return recorder if whole_units(recorder, since_ms) else None


class _Attached(_Opened):
    """An attached page as a `LiveTarget`. It is never loaded again."""

    def __init__(self, page: PageSource, streams: Iterable[StreamInfo]) -> None:
        self._source = self._page = page
        self._streams, self._setup, self._has_finished = streams, Setup(), False

    def count_calls(self) -> Recorder | None:
        return self._count_from_now(self._page)

    def _open(self, first: Length) -> Recorder:
        recorder = Recorder()
        for stream in self._streams:
            recorder.feed(StreamOpened(stream))
        self._page.start_collecting([Collector.SAMPLES, Collector.TRACE])
        began_at = time.monotonic()

        def fraction() -> float:
            limit_s = (first.seconds or 0) if recorder.frame_count else _ATTACHED_PATIENCE_S
            return (time.monotonic() - began_at) / limit_s if limit_s else 1

        sampling.feed_until(self._page, recorder, fraction, "Warming up")
        if not recorder.frame_count:
            raise Error("The page drew no frame meanwhile. Measure again, and make it draw.")
        return recorder
