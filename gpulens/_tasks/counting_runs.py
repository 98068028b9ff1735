"""Counts a page's runs while it is being recorded."""

import time

from gpulens._errors import Error
from gpulens._listener import option
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.runs import Run, find_runs, is_animated, measure_names
from pyengine.present.units import shortened

#: Finding the runs takes longer as the recording grows, and gets this share of the time at most.
_SHARE_OF_TIME = 0.1


class RunCounter:
    """Counts a recording's runs while its frames arrive, in a small share of the time."""

    def __init__(self, recorder: Recorder, name: str, patience_s: float) -> None:
        self.runs: list[Run] = []
        self._recorder, self._name, self._patience_s = recorder, name, patience_s
        self._due_at = 0.0
        self._grew_at: float | None = None

    def update(self) -> None:
        """Raises `Error` if frames go on coming, and no run does."""
        now = time.monotonic()
        if now < self._due_at or not self._recorder.frame_count:
            return
        runs = find_runs(self._recorder.streams, self._name)
        self._due_at = now + (time.monotonic() - now) / _SHARE_OF_TIME
        if self._grew_at is None or len(runs) > len(self.runs):
            self._grew_at = now
        self.runs = runs
        if now - self._grew_at > self._patience_s:
            cause = why_no_runs(self._recorder, self._name)
            more = f"If a run takes longer, raise {option('timeout')}." if runs else cause
            raise Error(f"No run ended in {self._patience_s:g} s. {more}")


def why_no_runs(recorder: Recorder, name: str) -> str:
    """Returns a message that says why a recording has no runs, and what to do."""
    main = recorder.main
    if main is None or is_animated(main.frames):
        return "Only a page with no animation has runs, and older captures do not record them."
    names = shortened(", ".join(measure_names(recorder.streams)), 300)
    if name:
        others = f"It has: {names}." if names else "Call it on the thread that has the device."
        return f"The page has no performance.measure '{name}' around a whole run. {others}"
    return (
        "The page never stops to wait for a readback. "
        f"Put a performance.measure around each run, and give its name with {option('run')}."
    )
