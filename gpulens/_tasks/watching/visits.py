"""Loads a page as a first visitor does, in a new browser, and then again as one who returns."""

import contextlib
import dataclasses
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Error as PlaywrightError

from gpulens._errors import InputError, QuietError
from gpulens._sources.opener import Opener, Setup, start_opener
from gpulens._sources.page import PageSource
from gpulens._sources.page.location import page_url
from gpulens._sources.target import PageTarget, Target
from gpulens._tasks.record import record_source
from gpulens._tasks.recording import Length
from gpulens._tasks.watching import sampling
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import find_runs, is_animated
from pyengine.capture.tracks import Collector

#: What gives the length of a start, and what explains it too.
TIMING = (Collector.PIPELINES, Collector.WAITS)
EXPLAINING = (*TIMING, Collector.SAMPLES, Collector.TRACE)
_MOST_EMPTY_FRAMES = 600
_HAS_MEASURE = "name => performance.getEntriesByName(name, 'measure').length > 0"


def visit(
    target: Target, setup: Setup, seconds: float, run: str | None, *, returns: bool = True
) -> list[Recorder]:
    """Returns a first visit, and a second if it `returns`. Each goes on `seconds` after its start.

    In a browser or a profile of the user's there is only one, since the caches are not empty.
    """
    if not isinstance(target, PageTarget):
        raise InputError(f"Start-up is measured on web pages, and {target.name} is a scene.")
    page = dataclasses.replace(setup.page, time_steps=True)
    with contextlib.ExitStack() as stack:
        served, browser = target, setup.browser
        if is_new := not (setup.cdp or browser.profile):
            # A private tab keeps no compiled shaders, and caches belong to one origin and port.
            folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            browser = dataclasses.replace(browser, profile=Path(folder) if returns else None)
            served = PageTarget(stack.enter_context(page_url(target.location, page.root)))
            page = dataclasses.replace(page, root=None)
        opening = start_opener(dataclasses.replace(setup, browser=browser, page=page))
        opener = stack.enter_context(opening)
        return [
            _load(opener, target, served, seconds, run or "", page.timeout_s)
            for _ in range(2 if is_new and returns else 1)
        ]


def _load(
    opener: Opener, target: Target, served: Target, seconds: float, run: str, timeout_s: float
) -> Recorder:
    opener.checkout(target)
    source = opener.open(served, timing=True)
    assert isinstance(source, PageSource)
    first = Length(seconds=0.001, silence_s=Length().silence_s + timeout_s)
    recorder = record_source(
        source, first, opener.conditions(target, source), foreign=True
    ).recorder
    recorder.conditions = dataclasses.replace(recorder.conditions, run_name=run)
    with contextlib.suppress(QuietError), sampling.keeping_tracks(source, recorder):
        _feed(source, recorder, timeout_s, lambda: _has_started(source, recorder, run))
        _feed(source, recorder, seconds, lambda: False)
    opener.close(source)
    return recorder


def _feed(page: PageSource, recorder: Recorder, limit_s: float, done: Callable[[], bool]) -> None:
    began_at = time.monotonic()

    def fraction() -> float:
        return 1 if done() else (time.monotonic() - began_at) / limit_s

    sampling.feed_until(page, recorder, fraction, "Watching the page start")


def _has_started(source: PageSource, recorder: Recorder, run: str) -> bool:
    main = recorder.main
    if run and main and is_animated(main.frames):
        # The probe reports measures only where there is no animation.
        with contextlib.suppress(PlaywrightError):
            return bool(source.page.evaluate(_HAS_MEASURE, run))
    passes = (info for each in recorder.streams for f in each.frames for info in f.raw.passes)
    drew = any(info.draws and any(a.canvas for a in info.attachments) for info in passes)
    # A page that animates and has not drawn on a canvas by now never may.
    drew |= bool(main and is_animated(main.frames) and len(main.frames) > _MOST_EMPTY_FRAMES)
    return (drew and not run) or bool(find_runs(recorder.streams, run))
