"""A track with what has been read from it.

A running page sends its tracks in pieces, every few seconds. Each is read once, however long it
is kept, so that a new one costs the same after an hour as after a minute.
"""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pyengine.analysis.lanes.span_table import SpanTable
from pyengine.capture.loading import LoadLog
from pyengine.capture.tracks import BrowserTrace, Kind, SparseSamples, Track, tracks_of


class Piece:
    """One track. A reading is None if the track is of another kind, or damaged."""

    def __init__(self, source: Track | SpanTable) -> None:
        """A trace that is given as a table is kept as that alone, which takes far less room."""
        self.source = source
        self.kind = source.kind if isinstance(source, Track) else BrowserTrace.KIND

    def as_track(self) -> Track:
        """Returns the form that a capture keeps."""
        source = self.source
        return source if isinstance(source, Track) else source.as_trace().as_track()

    @cached_property
    def trace(self) -> SpanTable | None:
        """The browser's trace."""
        if isinstance(self.source, SpanTable):
            return self.source
        trace = self._read(BrowserTrace)
        return SpanTable(trace) if trace else None

    @cached_property
    def log(self) -> LoadLog | None:
        """The log of a page's load."""
        return self._read(LoadLog)

    @cached_property
    def samples(self) -> SparseSamples | None:
        """A thread's sparse samples."""
        return self._read(SparseSamples)

    @cached_property
    def edges_ms(self) -> NDArray[np.float64]:
        """When the `samples` began, and when each was taken, counted from 1970."""
        assert self.samples
        return np.asarray(self.samples.start_ms + np.cumsum([0, *self.samples.gaps_us]) / 1000)

    @property
    def start_ms(self) -> float:
        """The first moment that it tells of. A log goes back to its page's start."""
        if read := self.trace or self.samples:
            return read.start_ms
        return self.log.origin_ms if self.log else -math.inf

    def _read(self, kind: type[Kind]) -> Kind | None:
        found = tracks_of([self.as_track()], kind) if self.kind == kind.KIND else []
        return found[0] if found else None
