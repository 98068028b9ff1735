"""The stacked chart: a column for each frame, and a band in it for each pass."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, HoverTool, NumeralTickFormatter
from bokeh.models.annotations import Span
from numpy.typing import NDArray

from pyengine.analysis.costs import CostTable, Floats
from pyengine.analysis.speed import work_boundaries
from pyengine.analysis.summary import Summary
from webapp.dashboard.shell import theme
from webapp.dashboard.state.shown import LIVE_FRAMES
from webapp.present import units
from webapp.present.html import ColorOf

_MAX_BANDS = 24
_MAX_COLUMNS = 480
_MIN_COLUMNS = 60
_NICE_TOPS = np.array([1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])


class StackChart:
    def __init__(self, on_click: Callable[[int], None]) -> None:
        self._on_click = on_click
        self._bands: list[Any] = []
        self._numbers: Floats = np.zeros(0)
        self._source = ColumnDataSource({"frame": [], "total": []}, name="stack")
        self._marks = ColumnDataSource({"x": [], "y": [], "label": []}, name="speed-changes")
        self._changes = ColumnDataSource({"x": [], "y": [], "label": []}, name="work-changes")
        self._lost = ColumnDataSource({"x": []})
        plot = self.plot = theme.chart("live-chart", y_axis_label="GPU cost (ms)", min_height=120)
        plot.xaxis.formatter = NumeralTickFormatter(format="0,0")
        plot.xgrid.visible = False
        theme.on_click(plot, self._tapped)
        self._budget = Span(dimension="width", line_color=theme.TEXT, line_dash="dashed")
        self._budget_label = theme.label(
            "",
            theme.TEXT,
            padding=(1, 4),
            background_fill_color=theme.PANEL,
            background_fill_alpha=0.85,
            name="budget",
        )
        plot.add_layout(self._budget)
        plot.add_layout(self._budget_label)
        for marks, color, width in (
            (self._changes, theme.TEXT, 1),
            (self._marks, theme.WARNING, 2),
        ):
            above = {"source": marks, "level": "annotation"}
            plot.vspan(x="x", line_color=color, line_width=width, **above)
            plot.text(
                x="x",
                y="y",
                text="label",
                anchor="top_right",
                padding=(2, 5),
                background_fill_color=theme.PANEL,
                **theme.small_text(color),
                **above,
            )
        plot.scatter(
            x="x", y=0, marker="x", size=8, color=theme.WARNING, source=self._lost, level="overlay"
        )

    def draw(self, summary: Summary, colors: ColorOf, budget_ms: float, *, live: bool) -> None:
        table = summary.table
        numbers = np.array(table.numbers, dtype=float)
        rows = np.arange(numbers.size)
        if live and rows.size:
            rows = rows[numbers > numbers[-1] - LIVE_FRAMES]
        rows, width = _slowest_of_each_run(rows, table.total_ms)
        names, costs, folded = _bands(table, rows)
        self._numbers = numbers[rows]
        tops = np.nancumsum(costs, axis=1)
        data = {"frame": self._numbers, "total": table.total_ms[rows]}
        while len(self._bands) < len(names):
            self._add_band()
        for index in range(len(self._bands)):
            cost, top = np.full((2, rows.size), np.nan)
            if index < len(names):
                cost, top = costs[:, index], tops[:, index]
            # Single precision is for the pixels alone: the hover reads `cost`.
            data[f"cost{index}"] = cost
            data[f"bottom{index}"] = (top - cost).astype(np.float32)
            data[f"top{index}"] = np.where(np.isnan(cost), np.nan, top).astype(np.float32)
        self._source.data = data
        for index, (band, name) in enumerate(zip(self._bands, names, strict=False)):
            other = folded and index == len(names) - 1
            band.name = units.shortened(name)
            band.glyph.update(fill_color=theme.OTHER if other else colors(name), width=width * 1.1)
        top_ms = self._set_ranges(tops[:, -1] if names else np.zeros(0), budget_ms, width, live)
        # The marks' words hang from the top, or from below the budget's if those are there.
        under_budget_ms = self._budget_label.y - 0.08 * top_ms
        words_ms = under_budget_ms if under_budget_ms > 0.6 * top_ms else top_ms
        theme.fill(self._lost, self._numbers[~table.complete[rows], None].tolist())
        speeds = [(c.frame, words_ms, _speed_label(c.ratio)) for c in summary.speed_changes]
        theme.fill(self._marks, speeds)
        changes = [table.numbers[row] - 0.5 for row in work_boundaries(table.frames)[1:-1]]
        # Dragging a slider makes a mark every few frames, so only the latest has words.
        marks = [(x, words_ms, "scene changed" if x == changes[-1] else "") for x in changes]
        theme.fill(self._changes, marks)

    def _add_band(self) -> None:
        index = len(self._bands)
        band = self.plot.vbar(
            x="frame",
            bottom=f"bottom{index}",
            top=f"top{index}",
            source=self._source,
            line_color=None,
        )
        tooltips = [
            ("pass", "$name"),
            ("cost", f"@cost{index}{{0,0.000[000]}} ms"),
            ("frame", "@frame{0,0}"),
            ("total", "@total{0,0.000[000]} ms"),
        ]
        self.plot.add_tools(HoverTool(renderers=[band], tooltips=tooltips, limit=1))
        self._bands.append(band)

    def _set_ranges(self, totals: Floats, budget_ms: float, width: int, live: bool) -> float:
        first, last = self._numbers[[0, -1]].tolist() if self._numbers.size else (0, 0)
        end = max(last, first + _MIN_COLUMNS) if live else last
        self.plot.x_range.update(start=first - width / 2, end=end + width / 2)
        peak = float(totals.max()) if totals.size else 0.0
        # One hitch must not flatten every other frame; its column runs off the top instead.
        if peak:
            peak = min(peak, 3 * float(np.percentile(totals, 90)) or peak)
        # A budget far above the work would leave the bands too thin to read.
        in_view = not peak or budget_ms <= 3 * peak
        wanted = 1.05 * (max(peak, budget_ms) if in_view else peak)
        decade = 10 ** np.floor(np.log10(wanted))
        top_ms = float(decade * _NICE_TOPS[np.searchsorted(_NICE_TOPS, wanted / decade)])
        self.plot.y_range.end = top_ms
        self._budget.location = min(budget_ms, top_ms)
        self._budget_label.update(
            y=min(max(budget_ms, 0.06 * top_ms), 0.94 * top_ms),
            text=f"budget {units.duration(budget_ms)}" + ("" if in_view else ", above this scale"),
        )
        self._budget.visible = budget_ms <= top_ms
        return top_ms

    def _tapped(self, event: Any) -> None:
        if self._numbers.size and event.x is not None:
            self._on_click(int(self._numbers[np.abs(self._numbers - event.x).argmin()]))


def _slowest_of_each_run(rows: NDArray[Any], total_ms: Floats) -> tuple[NDArray[Any], int]:
    """Thin a long capture to real frames, so that a click opens one and no hitch is hidden."""
    run = -(-rows.size // _MAX_COLUMNS)
    if run <= 1:
        return rows, 1
    totals = np.full(-(-rows.size // run) * run, -2.0)
    totals[: rows.size] = np.nan_to_num(total_ms[rows], nan=-1.0)
    return rows[totals.reshape(-1, run).argmax(axis=1) + np.arange(0, totals.size, run)], run


def _bands(table: CostTable, rows: NDArray[Any]) -> tuple[list[str], Floats, bool]:
    """The costliest passes in GPU order, and whether a last band adds up all the others."""
    names, runs = table.names, table.runs
    place = np.full(len(table.numbers), -1)
    place[rows] = np.arange(rows.size)
    shown = (place[runs.row] >= 0) & ~np.isnan(runs.cost_ms)
    row, band, cost_ms = place[runs.row[shown]], runs.column[shown], runs.cost_ms[shown]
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


def _speed_label(ratio: float) -> str:
    size, direction = (ratio, "slower") if ratio > 1 else (1 / ratio, "faster")
    return f"likely GPU speed change\n{size:.1f}{units.TIMES} {direction}"
