"""A capture as CSV, for a spreadsheet."""

import functools
import re
from collections.abc import Iterator

import numpy as np

from pyengine.analysis.export.bulk import PerLayout, formatted
from pyengine.analysis.grid import PassGrid, grids
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.stream_history import StreamHistory
from pyengine.capture.labels import spelled_out
from pyengine.frames.durations import distinct_names
from pyengine.frames.validity import CheckedFrame

_COLUMNS = (
    *("stream", "frame", "index", "name", "type", "regions", "begin_ns", "end_ns"),
    *("duration_ns", "eop_to_eop_ns", "cost_ns", "lost"),
)
# A spreadsheet may take anything that starts with no letter for a formula or a number, and
# these for a truth value or a date.
_NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)\s*$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d",
    re.IGNORECASE,
)
# Where the separator is taken to be anything but a comma, quotes do not hold a label together, and
# each piece begins a cell. Between spaces, a sign on its own is text, as in "shadow - near".
_SIGN = "[-=+@\uff0d\uff1d\uff0b\uff20]"
_FORMULA_PIECE = re.compile(rf'(?<=[;|\t\n])(?=(?:[^\S\t\n]|")*{_SIGN})|(?<= )(?="*{_SIGN}(?! ))')


def csv_table(recorder: Recorder) -> Iterator[str]:
    """A row for each pass of each frame. The leading BOM tells Excel that it is UTF-8."""
    yield "\ufeff" + ",".join(_COLUMNS) + "\r\n"
    for history in recorder.streams:
        yield from _rows(history)


def _rows(history: StreamHistory) -> Iterator[str]:
    # A spreadsheet keeps 15 digits, and a GPU's clock has 19.
    firsts = (g.begin_ns[g.timed].min() for g in grids(history.frames) if g.timed.any())
    origin = min(firsts, default=np.uint64(0))
    cell = functools.lru_cache(maxsize=4096)(_text_cell)
    stream = cell(history.info.id)

    @PerLayout
    def labels(frame: CheckedFrame) -> list[str]:
        passes = frame.raw.passes
        return [
            f'{index},{cell(name)},"{info.type}",{cell(" / ".join(info.regions))}'
            for index, (name, info) in enumerate(zip(distinct_names(passes), passes, strict=True))
        ]

    for grid in grids(history.frames):
        starts: list[str] = []
        names: list[str] = []
        for frame in grid.frames:
            starts += [f"{stream},{frame.raw.number}"] * len(frame.raw.passes)
            names += labels(frame)
        yield formatted('%s,%s,%s,%s,%s,%s,%s,"%s"\r\n', starts, names, *_times(grid, origin))


def _times(grid: PassGrid, origin: np.uint64) -> list[list[object]]:
    """The columns from `begin_ns` on."""
    widths = np.array([len(frame.raw.passes) for frame in grid.frames])
    ran = np.arange(grid.timed.shape[1]) < widths[:, None]
    begin, end = grid.begin_ns, grid.end_ns
    times = (begin - origin, end - origin, end - begin, grid.eop_to_eop_ns, grid.cost_ns)
    columns: list[list[object]] = [column[ran].tolist() for column in times]
    reasons: list[object] = [""] * len(columns[0])
    untimed = np.flatnonzero(~grid.timed[ran]).tolist()
    for row, (at, index) in zip(untimed, np.argwhere(ran & ~grid.timed).tolist(), strict=True):
        frame = grid.frames[at]
        reasons[row] = frame.raw.lost or frame.lost[index]
        for column in columns:
            column[row] = '""'
    return [*columns, reasons]


def _text_cell(label: str) -> str:
    label = _FORMULA_PIECE.sub("'", spelled_out(label, keep="\t\n"))
    label = f"'{label}" if _NOT_TEXT.match(label) else label
    return '"' + label.replace('"', '""') + '"'
