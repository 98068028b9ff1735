"""Samples a page's steady frames, for `cpu` and for the live part of `why`."""

import contextlib
import dataclasses
import math
import time
from collections.abc import Callable, Iterator

from gpulens._errors import QuietError
from gpulens._listener import progress
from gpulens._sources.opener import Setup
from gpulens._sources.page import PageSource
from gpulens._sources.source import Source
from gpulens._tasks.recording import Length
from pyengine.analysis.recorder import Recorder
from pyengine.capture.tracks import Collector

_POLL_S = 0.1
_MOST_WARM_UP_FRAMES = 30
#: A slow page is watched for up to so many times as long, to get this many frames.
_MOST_EXTENSION, _FEWEST_FRAMES = 3, 10


def sampled(setup: Setup) -> Setup:
    """Returns a copy whose pages have what explains their frames, their hitches and their start."""
    return _watched(setup, Collector.SAMPLES, Collector.WAITS)


def for_recording(setup: Setup, sample: bool | None) -> Setup:
    """Returns a copy whose pages have the least that gives the browser's lane and a hitch's causes.

    If `sample` is true they are `sampled`, and if it is false they have the probe alone.
    """
    if sample is None:
        return _watched(setup, Collector.SPARSE_SAMPLES)
    return sampled(setup) if sample else setup


def _watched(setup: Setup, *collectors: Collector) -> Setup:
    setup = dataclasses.replace(setup, page=dataclasses.replace(setup.page, for_hitches=True))
    return setup.collecting(*collectors, Collector.TRACE, Collector.PIPELINES)


def warm_up(length: Length, frames: int | None) -> Length:
    """Returns the first part of a recording that is to have `frames`, if that is given."""
    if frames is None:
        return length
    first = max(1, min(_MOST_WARM_UP_FRAMES, frames // 3))
    return dataclasses.replace(length, frames=first, seconds=None, may_end=True)


@contextlib.contextmanager
def keeping_tracks(source: Source, recorder: Recorder) -> Iterator[None]:
    """Gives the recorder a page's tracks after the block, also if the page has finished in it."""
    try:
        yield
    except QuietError:
        keep_tracks(source, recorder)
        raise
    keep_tracks(source, recorder)


def keep_tracks(source: Source, recorder: Recorder) -> None:
    """Stops a page's collectors, if any are running, and gives the recorder their tracks."""
    if isinstance(source, PageSource) and source.collectors.running:
        with progress("Reading the samples"):
            recorder.add_tracks(source.stop_collecting())


def watch_on(
    source: Source, recorder: Recorder, frames: int | None, seconds: float, wanted: int = 1
) -> None:
    """Goes on for `seconds`, or until the recorder has `frames`. A page may finish meanwhile.

    To get `wanted` frames, it takes up to twice the `seconds`.
    """
    if isinstance(source, PageSource) and source.collectors.running:
        source.start_collecting([Collector.ALLOCATIONS])
    began_at = time.monotonic()

    def fraction() -> float:
        if frames:
            return recorder.frame_count / frames
        passed = (time.monotonic() - began_at) / seconds if seconds else math.inf
        count = recorder.frame_count
        enough = max(passed / _MOST_EXTENSION, count / _FEWEST_FRAMES)
        return min(passed, enough, max(passed / 2, count / wanted))

    feed_until(source, recorder, fraction, "Watching")


def feed_until(
    source: Source, recorder: Recorder, fraction: Callable[[], float], title: str
) -> None:
    """Feeds the recorder until `fraction` reaches 1. Raises `QuietError` if the page finishes."""
    with progress(title) as advance:
        while not recorder.full and (done := fraction()) < 1:
            advance(title, done)
            for report in source.poll(_POLL_S):
                recorder.feed(report)
