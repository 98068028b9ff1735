"""Runs a target, freezes a frame, and replays it."""

import dataclasses
from typing import Any

from gpulens._browser.interrupts import deferred_interrupt
from gpulens._errors import QuietError
from gpulens._listener import note, option
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.page import PageSource
from gpulens._sources.target import Target
from gpulens._tasks.frame_choosers import FrameChooser, chooser_for
from gpulens._tasks.jobs import run_job
from gpulens._tasks.leaks import examine_memory
from gpulens._tasks.record import record_source
from gpulens._tasks.recording import Length
from gpulens._tasks.watching import sampling
from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.measurements import registry
from pyengine.protocol import SetPaused

#: A page that has submitted nothing for this long may have finished, and would give no frame.
_PAUSE_S = 0.5
#: How long a page is sampled after its first second.
_SAMPLING_S = 1.5


class _FinishedError(QuietError):
    """The page did its work before a frame could be frozen."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__("The page finishes its work before a frame of it can be replayed.")
        self.recorder = recorder


def replay(target: Target, setup: Setup, job: str, options: Any) -> tuple[Recorder, Any]:
    """Returns a second of live frames, and the saved result, which they also hold."""
    chooser = chooser_for(target, setup, options)
    first = setup.armed()
    if options.SAMPLES:
        first, chooser.live = (
            sampling.sampled(first),
            sampling.warm_up(chooser.live, options.frames),
        )
    try:
        recorder, data = _run(target, first, chooser, job, options, finishes=True)
    except _FinishedError as finished:
        # These frames were not slowed by being recorded for replay, and none is missing.
        recorder, again = finished.recorder, FrameChooser()
        arming, again.live = chooser.arming(recorder), Length(frames=1)
        note(
            f"The page has finished its work, so it is loaded again for frame {arming.catch_frame}."
            " If it goes on after a pause, wait for that with "
            f"{option('wait_for_expression')}."
        )
        _, data = _run(target, setup.armed(arming), again, job, chooser.options(options, recorder))
    recorder.measurements.append(Measurement(job, data["frame"], data))
    return recorder, codec.decode(registry.named(job).saved_type, data, job)


def _run(
    target: Target,
    setup: Setup,
    chooser: FrameChooser,
    job: str,
    options: Any,
    *,
    finishes: bool = False,
) -> tuple[Recorder, Any]:
    """With `finishes`, a page that comes to rest raises `_FinishedError` at once."""
    with start_opener(setup) as opener:
        source = opener.open(target, timing=True)
        page = source if isinstance(source, PageSource) else None
        live = chooser.live
        if page:
            page.may_finish = finishes
            live = dataclasses.replace(live, silence_s=live.silence_s + setup.page.timeout_s)
        conditions = opener.conditions(target, source)
        recorder = record_source(source, live, conditions, foreign=bool(page)).checked()
        stream = recorder.main.info.id if recorder.main else None
        try:
            with sampling.keeping_tracks(source, recorder):
                if page and page.has_stopped():
                    raise _FinishedError(recorder)
                if finishes and options.SAMPLES:
                    sampling.watch_on(source, recorder, options.frames, _SAMPLING_S if page else 0)
                if page:
                    chooser.watch(page, recorder)
            if page is None:
                source.send(SetPaused(True))
            else:
                # Its frames have been waiting while the tracks were fetched.
                for report in page.poll(0):
                    recorder.feed(report)
                while finishes and page.quiet_s > _PAUSE_S:
                    for report in page.poll(_PAUSE_S):
                        recorder.feed(report)
                page.may_finish = False
            options = chooser.options(options, recorder)
            # The frozen frame is among those that arrive once the job has begun.
            data = run_job(source, job, codec.encode(options), "Replaying", recorder.feed, stream)
        except QuietError:
            raise _FinishedError(recorder) from None
        if page and finishes and options.WATCHES_FOR_LEAKS:
            with deferred_interrupt() as interrupt:
                examine_memory(page, recorder, interrupt)
    return recorder, data
