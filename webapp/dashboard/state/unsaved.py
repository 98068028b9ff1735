"""Recordings and results that no file holds yet. They are kept until saved or discarded."""

import itertools
from datetime import datetime
from typing import NamedTuple

from pyengine.analysis.recorder import Recorder
from pyengine.capture.contents import Measurement
from pyengine.present.units import counted

#: With so many waiting, no new recording starts: each may take much of the worker's memory.
MOST_RECORDINGS = 8
RECORDING = "Recording"


class Kept(NamedTuple):
    """A capture that has not been saved, with what its banner says of it."""

    recorder: Recorder
    name: str
    #: No other has had it, so a click that comes late cannot fall on another.
    id: int
    #: When it began and how long it is, as in "14:03:22, 120 frames in 2.0 s".
    extent: str


class Unsaved:
    """Tracks all that closing the page would lose. It is true while there is any."""

    def __init__(self) -> None:
        #: Oldest first. The one on show may be among them.
        self.kept: list[Kept] = []
        #: The Shader tab's editor holds an edit.
        self.edit = False
        self._results: list[Measurement] = []
        self._ids = itertools.count(1)

    def __bool__(self) -> bool:
        return bool(self.kept or self._results or self.edit)

    def add_result(self, measurement: Measurement) -> None:
        """Marks a measurement as unsaved."""
        self._results.append(measurement)

    def results_in(self, recorder: Recorder) -> list[Measurement]:
        """Returns the recorder's measurements that are unsaved."""
        return [m for m in recorder.measurements if any(m is each for each in self._results)]

    def keep(self, recorder: Recorder, name: str) -> None:
        """Holds on to a recorder until the user saves or discards it."""
        self.kept.append(Kept(recorder, name, next(self._ids), _extent(recorder)))

    @property
    def has_room(self) -> bool:
        """Whether few enough recordings are unsaved for another to start."""
        return sum(each.name == RECORDING for each in self.kept) < MOST_RECORDINGS

    def saved(self, recorder: Recorder) -> None:
        """Marks a recorder and its measurements as saved."""
        held = set(map(id, recorder.measurements))
        self._results = [each for each in self._results if id(each) not in held]
        self.discard(recorder)

    def discard(self, recorder: Recorder) -> None:
        """Stops holding on to a recorder."""
        self.kept = [each for each in self.kept if each.recorder is not recorder]

    def only_results_of(self, live: Recorder) -> None:
        """Stops tracking results outside `live`, since those are now in a recorder that is kept."""
        self._results = self.results_in(live)


def _extent(recorder: Recorder) -> str:
    at = datetime.fromisoformat(recorder.conditions.recorded_at).astimezone()
    starts_ms = [
        stream.info.cpu_origin_ms + frame.raw.cpu_start_ms
        for stream in recorder.streams
        for frame in stream.frames
    ]
    length = f" in {(max(starts_ms) - min(starts_ms)) / 1000:,.1f} s" if starts_ms[1:] else ""
    return f"{at:%H:%M:%S}, {counted(len(starts_ms), 'frame')}{length}"
