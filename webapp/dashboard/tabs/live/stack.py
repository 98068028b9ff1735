"""The stacked chart: a column for each frame, and a band in it for each pass."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, CustomJSHover, HoverTool, NumeralTickFormatter
from bokeh.models.annotations import Span

from pyengine.analysis.costs import Floats
from pyengine.analysis.summary import Summary
from pyengine.present import stack, units
from pyengine.present.answer import speed_words
from pyengine.present.colors import OTHER
from pyengine.present.html import ColorOf
from webapp.dashboard.shell import theme
from webapp.dashboard.state.shown import LIVE_FRAMES

_MIN_COLUMNS = 60
_MARK = ("x", "y", "label", "anchor")
_NICE_TOPS = np.array([1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])


class StackChart:
    """The chart of GPU cost by frame, which passes a clicked frame's number to `on_click`."""

    def __init__(self, on_click: Callable[[int], None]) -> None:
        self._on_click = on_click
        self._bands: list[Any] = []
        self._numbers: Floats = np.zeros(0)
        self._source = ColumnDataSource({"frame": [], "total": []}, name="stack")
        self._marks = ColumnDataSource({key: [] for key in _MARK}, name="speed-changes")
        self._changes = ColumnDataSource({key: [] for key in _MARK}, name="work-changes")
        self._drifts = ColumnDataSource({"x0": [], "x1": []}, name="speed-drifts")
        self._lost = ColumnDataSource({"x": []})
        plot = self.plot = theme.chart("live-chart", y_axis_label="GPU cost (ms)", min_height=120)
        plot.xaxis.formatter = NumeralTickFormatter(format="0,0")
        plot.xgrid.visible = False
        theme.on_click(plot, self._tapped)
        self._budget = Span(dimension="width", line_color=theme.TEXT, line_dash="dashed")
        plot.add_layout(self._budget)
        self._duration = CustomJSHover(code="return duration(value)")
        plot.vstrip(
            x0="x0",
            x1="x1",
            fill_color=theme.WARNING,
            fill_alpha=0.18,
            line_color=None,
            source=self._drifts,
            level="annotation",
        )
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
                anchor={"field": "anchor"},
                padding=(2, 5),
                background_fill_color=theme.PANEL,
                **theme.small_text(color),
                **above,
            )
        plot.scatter(
            x="x", y=0, marker="x", size=8, color=theme.WARNING, source=self._lost, level="overlay"
        )

    def draw(
        self,
        summary: Summary,
        in_rows: Mapping[str, str],
        changes: list[tuple[int, str]],
        colors: ColorOf,
        budget_ms: float,
        *,
        live: bool,
    ) -> None:
        """Draws the frames, with one band for the passes that share a row of the table.

        `changes` has the frame and the words of each mark.
        """
        table = summary.table
        numbers = np.array(table.numbers, dtype=float)
        rows = np.arange(numbers.size)
        if live and rows.size:
            rows = rows[numbers > numbers[-1] - LIVE_FRAMES]
        rows, width = stack.slowest_of_each_column(rows, table.total_ms)
        names, costs, folded = stack.bands(table, rows, [in_rows.get(n, n) for n in table.names])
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
            band.name = units.elided(name, 80)
            band.glyph.update(fill_color=OTHER if other else colors(name), width=width * 1.1)
        top_ms = self._set_ranges(tops[:, -1] if names else np.zeros(0), budget_ms, width, live)
        theme.fill(self._lost, self._numbers[~table.complete[rows], None].tolist())
        drifts = [(table.numbers[row], drift.frame) for row, drift in summary.drifts.items()]
        theme.fill(self._drifts, drifts)
        speeds = [(c.frame, top_ms, "\n".join(speed_words(c))) for c in summary.speed_changes]
        theme.fill(self._marks, [(*mark, self._anchor(mark[0])) for mark in speeds])
        # Dragging a slider makes a mark every few frames, so only the latest has words.
        worded = [(frame - 0.5, top_ms, "", "top_right") for frame, _ in changes[:-1]]
        worded += [(frame - 0.5, top_ms, why, self._anchor(frame)) for frame, why in changes[-1:]]
        theme.fill(self._changes, worded)

    def _anchor(self, frame: float) -> str:
        """A mark's words hang on the side that has more room."""
        in_view = self.plot.x_range
        return "top_right" if 2 * frame > in_view.start + in_view.end else "top_left"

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
            ("cost", f"@cost{index}{{custom}}"),
            ("frame", "@frame{0,0}"),
            ("total", "@total{custom}"),
        ]
        formatters: Any = dict.fromkeys((f"@cost{index}", "@total"), self._duration)
        hover = HoverTool(renderers=[band], tooltips=tooltips, formatters=formatters, limit=1)
        self.plot.add_tools(hover)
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
        wanted = 1.12 * (max(peak, budget_ms) if in_view else peak)
        decade = 10 ** np.floor(np.log10(wanted))
        top_ms = float(decade * _NICE_TOPS[np.searchsorted(_NICE_TOPS, wanted / decade)])
        self.plot.y_range.end = top_ms
        self._budget.location = min(budget_ms, top_ms)
        self._budget.visible = budget_ms <= top_ms
        return top_ms

    def _tapped(self, event: Any) -> None:
        if self._numbers.size and event.x is not None:
            self._on_click(int(self._numbers[np.abs(self._numbers - event.x).argmin()]))
