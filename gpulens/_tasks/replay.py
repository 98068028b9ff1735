"""Runs a target, freezes a frame, and replays it."""

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

from gpulens._browser.interrupts import deferred_interrupt
from gpulens._errors import Error, InputError, QuietError
from gpulens._listener import note, option
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.page import PageSource
from gpulens._sources.source import Source
from gpulens._sources.target import PageTarget, Target
from gpulens._tasks.frame_choosers import FrameChooser, chooser_for
from gpulens._tasks.jobs import run_job
from gpulens._tasks.leaks import examine_memory
from gpulens._tasks.record import record_source
from gpulens._tasks.recording import Length
from gpulens._tasks.watching import sampling
from pyengine.analysis.own_streams import source_id
from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.estimate import NO_FRAME
from pyengine.measurements import registry
from pyengine.present.problems.observed import observed
from pyengine.present.problems.problem import drawn_object
from pyengine.protocol import Frames, Marks, Report, SetPaused

#: A page that has submitted nothing for this long may have finished, and would give no frame.
_PAUSE_S = 0.5
_FINISHES_TOO_SOON = "The page finishes its work before a frame of it can be replayed."
#: How long a check-up watches a page after its first second, and the frames that it hopes for.
_WATCH_S, _WATCH_FRAMES = 3, 150


class _NoResultError(Exception):
    """The live frames were recorded, and then `cause` kept the job from its result."""

    def __init__(self, recorder: Recorder, cause: Error) -> None:
        self.recorder, self.cause = recorder, cause


def replay(target: Target, setup: Setup, job: str, options: Any) -> tuple[Recorder, Any]:
    """Returns the live frames, and the saved result, which they also hold."""
    chooser, saved_type = chooser_for(target, setup, options), registry.named(job).saved_type
    first = setup.armed()
    if options.CHECKS_UP:
        first = sampling.sampled(first)
        chooser.live = sampling.warm_up(chooser.live, options.frames)
    try:
        recorder, data = _run(target, first, chooser, job, options, is_first=True)
    except _NoResultError as stopped:
        recorder = stopped.recorder
        try:
            if not isinstance(stopped.cause, QuietError):
                raise stopped.cause from None
            data = _load_again(target, setup, chooser, job, options, recorder)
        except Error as error:
            if isinstance(error, InputError) or not (options.CHECKS_UP and recorder.main):
                raise
            stream = source_id(recorder.main) if isinstance(target, PageTarget) else ""
            software = recorder.main.info.adapter.software
            data = codec.encode(saved_type.failed(str(error), stream, software=software))
    frame = None if data["frame"] == NO_FRAME else data["frame"]
    recorder.measurements.append(Measurement(job, frame, data))
    return recorder, codec.decode(saved_type, data, job)


def _load_again(
    target: Target, setup: Setup, chooser: FrameChooser, job: str, options: Any, first: Recorder
) -> Any:
    """Returns the result for a page that did all its work before a frame could be frozen."""
    # The first load's frames were not slowed by being recorded for replay, and none is missing.
    arming, again = chooser.arming(first), FrameChooser()
    again.live = Length(frames=1)
    note(
        f"The page has finished its work, so it is loaded again for frame {arming.catch_frame}."
        f" If it goes on after a pause, wait for that with {option('wait_for_expression')}."
    )
    try:
        return _run(target, setup.armed(arming), again, job, chooser.options(options, first))[1]
    except _NoResultError as stopped:
        if isinstance(stopped.cause, QuietError):
            raise QuietError(_FINISHES_TOO_SOON) from None
        raise stopped.cause from None


def _run(
    target: Target,
    setup: Setup,
    chooser: FrameChooser,
    job: str,
    options: Any,
    *,
    is_first: bool = False,
) -> tuple[Recorder, Any]:
    """Raises `_NoResultError` for a failure after the first frames.

    In the first load, a page that comes to rest is such a failure at once.
    """
    checks_up = is_first and options.CHECKS_UP
    with start_opener(setup) as opener:
        source = opener.open(target, timing=True)
        page = source if isinstance(source, PageSource) else None
        live = chooser.live
        if page:
            page.may_finish = is_first
            silence_s = live.silence_s + setup.page.timeout_s
            live = dataclasses.replace(live, silence_s=silence_s, needs_gpu_times=not checks_up)
        conditions = opener.conditions(target, source)
        recorder = record_source(source, live, conditions, foreign=bool(page)).checked()
        stream = recorder.main.info.id if recorder.main else None

        def feed(report: Report) -> None:
            # Later frames have no samples, and are slowed by what GPU Lens does to the page.
            if not (page and checks_up and isinstance(report, Frames | Marks)):
                recorder.feed(report)

        try:
            with _then_memory(page if checks_up else None, recorder):
                _watch(source, recorder, chooser, options if checks_up else None)
            if page is None:
                source.send(SetPaused(True))
            else:
                # Its frames have been waiting while the tracks were fetched.
                for report in page.poll(0):
                    feed(report)
                while is_first and page.quiet_s > _PAUSE_S:
                    for report in page.poll(_PAUSE_S):
                        feed(report)
                page.may_finish = False
            if checks_up and options.picture_side:
                names = filter(None, map(drawn_object, observed(recorder)))
                options = dataclasses.replace(options, objects=tuple(names))
            asked = codec.encode(chooser.options(options, recorder))
            # The frozen frame is among those that arrive once the job has begun.
            return recorder, run_job(source, job, asked, "Replaying", feed, stream)
        except Error as error:
            raise _NoResultError(recorder, error) from None


def _watch(source: Source, recorder: Recorder, chooser: FrameChooser, checkup: Any) -> None:
    """Goes on recording until a frame can be chosen. `checkup` has a check-up's options."""
    page = source if isinstance(source, PageSource) else None
    with sampling.keeping_tracks(source, recorder):
        if page and page.has_stopped():
            raise QuietError(_FINISHES_TOO_SOON)
        if checkup:
            seconds = _WATCH_S if page else 0
            sampling.watch_on(source, recorder, checkup.frames, seconds, _WATCH_FRAMES)
        if page:
            chooser.watch(page, recorder)


@contextlib.contextmanager
def _then_memory(page: PageSource | None, recorder: Recorder) -> Iterator[None]:
    """Examines a page's memory after the block. One that has finished in it is not watched.

    This comes before the experiments, so its frames also count for the watch of unread outputs.
    """

    def examine(*, watch: bool) -> None:
        with deferred_interrupt() as interrupt:
            if page:
                examine_memory(page, recorder, interrupt, watch=watch)
        if interrupt.requested:
            raise KeyboardInterrupt

    try:
        yield
    except QuietError:
        examine(watch=False)
        raise
    examine(watch=True)
