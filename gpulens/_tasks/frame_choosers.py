"""Chooses which frame or run of a target a measurement freezes."""

import dataclasses
import time
from typing import Any

from gpulens._errors import InputError, QuietError
from gpulens._listener import progress
from gpulens._sources.opener import Setup
from gpulens._sources.page import Arming, PageSource
from gpulens._sources.target import PageTarget, Target
from gpulens._tasks.counting_runs import RunCounter, why_no_runs
from gpulens._tasks.recording import Length
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import find_runs, is_animated
from pyengine.frames.durations import total_ns
from pyengine.measurements.kernels.usual_run import find_usual
from pyengine.replay.executor import Wanted

#: The first, which compiles, and enough others to tell which shape is the usual one.
_LIVE_RUNS = 4
#: A page that has gone back to its event loop so often, and has ended no run, never waits.
_MOST_TASKS = 100
#: With no work for this long and two runs more, a page that has made several runs has finished.
_QUIET_S = 2
_POLL_S = 0.2


class FrameChooser:
    """Chooses what to freeze: the next frame, or the costliest of a page that has finished."""

    #: How much to record before it chooses.
    live = Length(seconds=1, warmup_frames=3)

    def watch(self, page: PageSource, recorder: Recorder) -> None:
        """Watches the page until it can choose. Raises `QuietError` if that needs another load."""

    def options(self, asked: Any, recorder: Recorder) -> Any:
        """Returns the job's options, with whatever they need to say about the choice."""
        return asked

    def arming(self, recorder: Recorder) -> Arming:
        """Returns what to catch in a second load of a page that has finished."""
        frames = recorder.main.frames if recorder.main else []
        return Arming(max(frames, key=lambda frame: total_ns(frame.spans) or 0).raw.number)


class UsualRunChooser(FrameChooser):
    """Chooses a run or frame of the commonest kind that computes."""

    def __init__(self, name: str | None, patience_s: float) -> None:
        self._name = name
        self._patience_s = patience_s

    def watch(self, page: PageSource, recorder: Recorder) -> None:
        """Watches the page until it has made a few whole runs, or turns out to be animated."""
        # The page's own limit on silence comes first, since that leads to another load.
        counter = RunCounter(recorder, self._name or "", self._patience_s + _QUIET_S)
        heard_at, goes_on = time.monotonic(), False
        with progress("Waiting for whole runs") as advance:
            while recorder.main and not (recorder.full or is_animated(recorder.main.frames)):
                counter.update()
                runs = counter.runs
                if goes_on and (len(runs) >= _LIVE_RUNS or (not runs and _never_waits(recorder))):
                    break
                if runs[1:] and time.monotonic() - heard_at > _QUIET_S + runs[-1].wall_ms / 500:
                    raise QuietError("The page has made its runs.")
                advance("Waiting for whole runs", len(runs) / _LIVE_RUNS)
                if [frame for report in page.poll(_POLL_S) for frame in recorder.feed(report)]:
                    heard_at, goes_on = time.monotonic(), True
        if len({id(run.submits[0].stream) for run in counter.runs[-3:]}) == 3:
            raise QuietError("Each run has a device of its own, which does not last.")

    def options(self, asked: Any, recorder: Recorder) -> Any:
        """Returns the options with the number of dispatches that the usual run has."""
        return dataclasses.replace(asked, dispatches=self._wanted(recorder).dispatches)

    def arming(self, recorder: Recorder) -> Arming:
        """Returns the last frame of the usual run, to be caught in a second load."""
        wanted, usual = self._wanted(recorder), find_usual(recorder, self._name)
        if usual is None:
            return super().arming(recorder)
        return Arming([f.raw.number for f in usual.frames if f.raw.draws_or_computes][-1], wanted)

    def _wanted(self, recorder: Recorder) -> Wanted:
        if self._name and not find_runs(recorder.streams, self._name):
            raise InputError(why_no_runs(recorder, self._name))
        usual = find_usual(recorder, self._name)
        return Wanted(self._name, usual.dispatches if usual else None)


def chooser_for(target: Target, setup: Setup, options: Any) -> FrameChooser:
    """Returns the chooser that a measurement's options ask for."""
    chooser = FrameChooser()
    if options.FREEZES_USUAL_RUN:
        chooser = UsualRunChooser(getattr(options, "run", None), setup.page.timeout_s)
    if isinstance(target, PageTarget) and not options.WARMS_UP:
        chooser.live = Length(seconds=1)
    return chooser


def _never_waits(recorder: Recorder) -> bool:
    frames = recorder.main.frames if recorder.main else []
    return sum(not (f.raw.submit and f.raw.submit.unbroken) for f in frames) > _MOST_TASKS
