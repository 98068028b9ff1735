"""The edits of one shader that have been tried. They outlast any listing of it."""

from typing import NamedTuple

from pyengine.measurements.edit.saved import TRY, TryResult
from webapp.dashboard.state import age
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.results import Decoded

_MOST_TRIALS = 20


class Trial(NamedTuple):
    """One result of Try."""

    result: TryResult
    #: What has changed in the page since then, if anything has.
    older: str


class Trials:
    """Finds the latest trials in view, and decodes each only once."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._decoded = [Decoded(TRY, TryResult, "trial") for _ in range(_MOST_TRIALS)]

    def of(self, shader: str) -> list[Trial]:
        """Returns the trials of the shader with this name, latest first."""
        kept = (
            each for each in reversed(self._state.shown.recorder.measurements) if each.kind == TRY
        )
        trials = []
        for measurement, decoded in zip(kept, self._decoded, strict=False):
            decoded.take(measurement.data)
            if decoded.result and decoded.result.shader == shader:
                trials.append(Trial(decoded.result, age.of_result(self._state, measurement)))
        return trials
