"""A capture as NumPy arrays, for programs and notebooks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pyengine.analysis.costs import Floats
from pyengine.analysis.opening import open_file
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.summary import summarize
from pyengine.capture.contents import Measurement
from pyengine.capture.file import CaptureError, StrPath
from pyengine.capture.model import Conditions

Stamps = np.ma.MaskedArray[Any, np.dtype[np.uint64]]

# A page that labels every frame anew has as many names as frames.
_CELLS_ALWAYS_ALLOWED = 4_000_000
_CELLS_A_SAMPLE = 16


class StreamArrays:
    """One stream. Rows are frames and columns are `names`. A missing time is NaN, or masked."""

    def __init__(self, history: StreamHistory) -> None:
        self.info = history.info
        self.clock_step_ns = history.clock_step_ns
        self.lost = dict(history.lost)
        self.hitches = history.hitches
        self.summary = summarize(history.frames, history.clock_step_ns, longest=True)
        table = self._table = self.summary.table
        self.names = table.names
        self.frame_numbers = np.array(table.numbers)
        #: NaN unless every pass of the frame has a time.
        self.total_ms: Floats = np.where(table.complete, table.total_ms, np.nan)
        self.frame_interval_ms = table.interval_ms
        self.cpu_start_ms = table.cpu_start_ms
        self.cpu_encode_ms = table.cpu_encode_ms

    def cost_of(self, name: str) -> Floats:
        """Returns one pass's column of `cost_ms`, without building the rest."""
        if name not in self.names:
            raise KeyError(f"There is no pass {name!r}. See `names` for those that there are.")
        samples = self._table.samples
        chosen = samples.column == self.names.index(name)
        costs = np.full(len(self.frame_numbers), np.nan)
        costs[samples.row[chosen]] = samples.cost_ms[chosen]
        return costs

    @cached_property
    def cost_ms(self) -> Floats:
        """Each pass's duration without the time that it shares with earlier passes."""
        self._check_size()
        return self._table.matrix()

    @cached_property
    def duration_ms(self) -> Floats:
        """Each pass's end minus its own begin (TOP to EOP)."""
        return np.where(self.end_ns.mask, np.nan, (self.end_ns.data - self.begin_ns.data) / 1e6)

    @cached_property
    def begin_ns(self) -> Stamps:
        """The GPU's timestamp at each pass's begin."""
        return self._stamps(0)

    @cached_property
    def end_ns(self) -> Stamps:
        """The GPU's timestamp at each pass's end."""
        return self._stamps(1)

    def _check_size(self) -> None:
        rows, columns = len(self.frame_numbers), len(self.names)
        samples = len(self._table.samples.row)
        if rows * columns > max(_CELLS_ALWAYS_ALLOWED, _CELLS_A_SAMPLE * samples):
            raise CaptureError(
                f"A table of {rows:,} frames by {columns:,} names would be almost all gaps, and is "
                f"over the limit of {_CELLS_ALWAYS_ALLOWED:,} cells. Take one pass at a time with "
                "`cost_of(name)`, or give the passes labels that do not change."
            )

    def _stamps(self, side: int) -> Stamps:
        self._check_size()
        table = self._table
        spans = (span for frame in table.frames if not frame.raw.lost for span in frame.spans)
        stamps = np.zeros((len(table.frames), len(table.names)), np.uint64)
        stamps[table.samples.row, table.samples.column] = np.fromiter(
            (span[side] if span else 0 for span in spans), np.uint64
        )
        return np.ma.MaskedArray(stamps, mask=stamps == 0, shrink=False)


@dataclass(frozen=True, slots=True)
class LoadedCapture:
    """A capture's conditions, its streams as arrays, and its saved measurements."""

    conditions: Conditions
    streams: list[StreamArrays]
    #: The stream with the most timed frames.
    main: StreamArrays
    measurements: list[Measurement]


def load_capture(path: StrPath) -> LoadedCapture:
    """Open a `.gpulens` file. Raises `CaptureError` with the cause if that cannot be done."""
    return as_arrays(open_file(path), str(path))


def as_arrays(recorder: Recorder, name: str) -> LoadedCapture:
    """Returns a recorder's streams as arrays. Raises `CaptureError` if it has none."""
    main = recorder.main
    if main is None:
        raise CaptureError(f"{name} is empty: no GPU device was opened while it was recorded.")
    streams = [StreamArrays(history) for history in recorder.streams]
    chosen = streams[recorder.streams.index(main)]
    return LoadedCapture(recorder.conditions, streams, chosen, recorder.measurements)
