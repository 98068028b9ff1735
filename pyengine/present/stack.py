"""What a stacked chart shows: a column for each frame, and a band in it for each pass."""

from collections.abc import Sequence

import numpy as np

from pyengine.analysis.costs import CostTable, Floats, Indices

_MAX_BANDS = 24
_MAX_COLUMNS = 480


def slowest_of_each_column(rows: Indices, total_ms: Floats) -> tuple[Indices, int]:
    """Returns one real frame for each column, and a column's width in frames. No hitch is lost."""
    width = -(-rows.size // _MAX_COLUMNS)
    if width <= 1:
        return rows, 1
    totals = np.full(-(-rows.size // width) * width, -2.0)
    totals[: rows.size] = np.nan_to_num(total_ms[rows], nan=-1.0)
    return rows[totals.reshape(-1, width).argmax(axis=1) + np.arange(0, totals.size, width)], width


def bands(table: CostTable, rows: Indices, labels: Sequence[str]) -> tuple[list[str], Floats, bool]:
    """Returns the costliest passes in GPU order, and whether a last band sums all the others.

    There is a label for each of the table's passes, and those with the same one share a band.
    """
    samples = table.samples
    places = {label: at for at, label in enumerate(dict.fromkeys(labels))}
    names, of_pass = list(places), np.array([places[label] for label in labels], np.intp)
    place = np.full(len(table.numbers), -1)
    place[rows] = np.arange(rows.size)
    shown = (place[samples.row] >= 0) & ~np.isnan(samples.cost_ms)
    row, band, cost_ms = (
        place[samples.row[shown]],
        of_pass[samples.column[shown]],
        samples.cost_ms[shown],
    )
    folded = len(names) > _MAX_BANDS
    if folded:
        weights = np.bincount(band, cost_ms, len(names))
        kept = np.sort(np.argsort(-weights, kind="stable")[: _MAX_BANDS - 1])
        band_of = np.full(len(names), kept.size)
        band_of[kept] = np.arange(kept.size)
        band = band_of[band]
        names = [*(names[index] for index in kept), f"{len(names) - kept.size:,} other passes"]
    costs = np.full((rows.size, len(names)), np.nan)
    costs[row, band] = 0
    np.add.at(costs, (row, band), cost_ms)
    return names, costs, folded
