"""What the live chart shows and on what scale, for Bokeh's chart and the preview's alike."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pyengine.analysis.costs import CostTable, Floats, Indices
from pyengine.present import stack
from pyengine.present.colors import OTHER
from pyengine.present.html import ColorOf
from webapp.dashboard.state.shown import LIVE_FRAMES

DEFAULT_FPS = 60
COST_AXIS = "GPU cost (ms)"

_MIN_COLUMNS = 60
_NICE_TOPS = np.array([1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])


class Columns(NamedTuple):
    """A column for each frame, with a band in it for each pass."""

    #: Each column's row of the cost table, and its frame's number.
    rows: Indices
    numbers: Floats
    #: Of a column, in frames.
    width: int
    #: Of each band, from the bottom.
    names: list[str]
    colors: list[str]
    #: Columns by bands, in milliseconds. A cost that was not measured is NaN.
    costs: Floats
    tops: Floats
    #: The ends of the axes, in frames and in milliseconds.
    start: float
    end: float
    top_ms: float


def columns_of(
    table: CostTable, in_rows: Mapping[str, str], colors: ColorOf, budget_ms: float, *, live: bool
) -> Columns:
    """Returns the table's columns, with one band for the passes that share a name in `in_rows`."""
    numbers = np.array(table.numbers, dtype=float)
    rows = np.arange(numbers.size)
    if live and rows.size:
        rows = rows[numbers > numbers[-1] - LIVE_FRAMES]
    rows, width = stack.slowest_of_each_column(rows, table.total_ms)
    names, costs, folded = stack.bands(table, rows, [in_rows.get(n, n) for n in table.names])
    fills = [*map(colors, names[: len(names) - folded]), *[OTHER] * folded]
    numbers, tops = numbers[rows], np.nancumsum(costs, axis=1)
    first, last = numbers[[0, -1]].tolist() if numbers.size else (0, 0)
    start, end = first - width / 2, (max(last, first + _MIN_COLUMNS) if live else last) + width / 2
    top_ms = _top_ms(tops[:, -1] if names else np.zeros(0), budget_ms)
    return Columns(rows, numbers, width, names, fills, costs, tops, start, end, top_ms)


def _top_ms(totals: Floats, budget_ms: float) -> float:
    peak = float(totals.max()) if totals.size else 0.0
    # One hitch must not flatten every other frame; its column runs off the top instead.
    if peak:
        peak = min(peak, 3 * float(np.percentile(totals, 90)) or peak)
    # A budget far above the work would leave the bands too thin to read.
    in_view = not peak or budget_ms <= 3 * peak
    wanted = 1.12 * (max(peak, budget_ms) if in_view else peak)
    decade = 10 ** np.floor(np.log10(wanted))
    return float(decade * _NICE_TOPS[np.searchsorted(_NICE_TOPS, wanted / decade)])
