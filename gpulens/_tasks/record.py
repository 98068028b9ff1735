"""Records a target into a capture. The frames so far are saved however the recording ends."""

import dataclasses
from collections import Counter
from typing import NamedTuple

from gpulens._browser.interrupts import deferred_interrupt
from gpulens._errors import Error
from gpulens._listener import note, recorded
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.page import PageSource
from gpulens._sources.problems import why_no_times
from gpulens._sources.source import Source
from gpulens._sources.target import PageTarget, Target
from gpulens._tasks.captures import SaveRecording
from gpulens._tasks.counting_runs import why_no_runs
from gpulens._tasks.leaks import examine_memory
from gpulens._tasks.recording import Length, Recording
from gpulens._tasks.watching import sampling
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import find_runs
from pyengine.capture.model import Conditions, LostReason

#: A recording of fewer frames is a quick look, and does not wait for a watch for leaks.
_FRAMES_FOR_A_WATCH = 20


class Recorded(NamedTuple):
    """A finished recording, and whether the user interrupted it."""

    recorder: Recorder
    interrupted: bool
    needs_gpu_times: bool = True

    def checked(self) -> Recorder:
        """Raises if the recording was interrupted, or has no time in it."""
        if self.interrupted:
            raise KeyboardInterrupt
        if not any(frame.has_time for stream in self.recorder.streams for frame in stream.frames):
            lost = sum((stream.lost for stream in self.recorder.streams), Counter[LostReason]())
            if self.needs_gpu_times or lost or not self.recorder.frame_count:
                raise Error(why_no_times(lost))
        return self.recorder


def record_target(
    target: Target,
    setup: Setup,
    length: Length,
    save: SaveRecording | None = None,
    *,
    sample: bool | None = None,
    leaks: bool = True,
) -> Recorded:
    """Records a page or a scene. `sample` is that of `sampling.for_recording`."""
    setup = sampling.for_recording(setup, sample)
    foreign = isinstance(target, PageTarget)
    if foreign:
        # A page's source has its own limit on silence, and knows the cause better.
        limit_s = setup.page.timeout_s
        silence_s = length.silence_s + limit_s
        length = dataclasses.replace(length, silence_s=silence_s, run_timeout_s=limit_s)
    with start_opener(setup) as opener:
        source = opener.open(target, timing=True)
        conditions = opener.conditions(target, source)
        recorded = record_source(source, length, conditions, save, foreign=foreign, leaks=leaks)
        if not (leaks or recorded.interrupted):
            sampling.keep_tracks(source, recorded.recorder)
        return recorded


def record_source(
    source: Source,
    length: Length,
    conditions: Conditions,
    save: SaveRecording | None = None,
    *,
    foreign: bool = False,
    leaks: bool = False,
) -> Recorded:
    """Records an open source, and saves the frames however that ends.

    A failure is raised after the saving. With `leaks`, a page's tracks and memory are kept.
    """
    recording = Recording(length, foreign=foreign)
    recorder = recording.recorder
    with deferred_interrupt() as interrupt:
        try:
            recording.run(source, interrupt)
            if leaks and isinstance(source, PageSource):
                if not interrupt.requested:
                    sampling.keep_tracks(source, recorder)
                watch = recorder.frame_count >= _FRAMES_FOR_A_WATCH and not source.has_stopped()
                examine_memory(source, recorder, interrupt, watch=watch)
        finally:
            recorder.conditions = dataclasses.replace(
                conditions,
                warmup_frames=recording.skipped,
                run_name=length.run_name,
                notes=(*conditions.notes, *recording.notes),
            )
            recorded(recorder)
            if save:
                save(recorder)
    if length.run_name and not find_runs(recorder.streams, length.run_name):
        note(why_no_runs(recorder, length.run_name))
    return Recorded(recorder, interrupt.requested, length.needs_gpu_times)
