"""Recordings and results that no file holds yet. They are kept until saved or discarded."""

from typing import NamedTuple

from pyengine.analysis.recorder import Recorder
from pyengine.capture.contents import Measurement

MOST_KEPT = 8


class Kept(NamedTuple):
    recorder: Recorder
    name: str


class Unsaved:
    def __init__(self) -> None:
        #: Oldest first. The one on show may be among them.
        self.kept: list[Kept] = []
        #: The Shader tab's editor holds an edit.
        self.edit = False
        self._results: list[Measurement] = []

    def __bool__(self) -> bool:
        return bool(self.kept or self._results or self.edit)

    def add_result(self, measurement: Measurement) -> None:
        self._results.append(measurement)

    def results_in(self, recorder: Recorder) -> list[Measurement]:
        return [m for m in recorder.measurements if any(m is each for each in self._results)]

    def keep(self, recorder: Recorder, name: str) -> None:
        self.kept = [*self.kept, Kept(recorder, name)][-MOST_KEPT:]

    def saved(self, recorder: Recorder) -> None:
        held = set(map(id, recorder.measurements))
        self._results = [each for each in self._results if id(each) not in held]
        self.discard(recorder)

    def discard(self, recorder: Recorder) -> None:
        self.kept = [each for each in self.kept if each.recorder is not recorder]

    def only_results_of(self, live: Recorder) -> None:
        """Any others are now in a recorder that is kept."""
        self._results = self.results_in(live)
