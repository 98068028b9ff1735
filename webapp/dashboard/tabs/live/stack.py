"""The stacked chart: a column for each frame, and a band in it for each pass."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, CustomJSHover, HoverTool, NumeralTickFormatter
from bokeh.models.annotations import Span

from pyengine.analysis.costs import Floats
from pyengine.analysis.summary import Summary
from pyengine.capture.contents import Hitch
from pyengine.present import units
from pyengine.present.answer import speed_words
from pyengine.present.hitches import causes_text
from pyengine.present.html import ColorOf
from webapp.dashboard.shell import theme
from webapp.dashboard.tabs.live.columns import COST_AXIS, columns_of

_MARK = ("x", "y", "label", "anchor")
#: Hitches are marked at this share of the chart's height, below the words of other marks.
_HITCH_HEIGHT = 0.86
#: So many causes are written on the chart, each this share of its height below the one before.
_WORDED_CAUSES, _CAUSE_STEP = 3, 0.2
#: A click this near a hitch, as a share of the chart's width, opens it.
_HITCH_REACH = 0.01
#: In pixels, as for the preview's chart in `panes.css`. Only very long labels need more.
_BORDERS = {"min_border_left": 60, "min_border_bottom": 24}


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
        self._hitches = ColumnDataSource({key: [] for key in (*_MARK, "causes")}, name="hitches")
        self._lost = ColumnDataSource({"x": []})
        plot = self.plot = theme.chart(
            "live-chart", y_axis_label=COST_AXIS, min_height=120, **_BORDERS
        )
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
        self._add_hitch_marks()

    def _add_hitch_marks(self) -> None:
        at: dict[str, Any] = {"x": "x", "y": "y", "source": self._hitches, "level": "overlay"}
        marks = self.plot.scatter(
            marker="inverted_triangle", size=12, color=theme.WARNING, line_color=theme.PANEL, **at
        )
        self.plot.text(
            text="label",
            anchor={"field": "anchor"},
            y_offset=8,
            padding=(2, 5),
            background_fill_color=theme.PANEL,
            **theme.small_text(theme.WARNING),
            **at,
        )
        tooltips = [("hitch", "frame @x{0,0}"), ("causes", "@causes")]
        self.plot.add_tools(HoverTool(renderers=[marks], tooltips=tooltips, limit=1))

    def mark_hitches(self, hitches: Sequence[Hitch]) -> None:
        """Marks those in view. The worst causes are in words, and all show when pointed at."""
        start, end = self.plot.x_range.start, self.plot.x_range.end
        shown = [hitch for hitch in hitches if start <= hitch.frame <= end]
        worst: dict[str, int] = {}
        for hitch in sorted([h for h in shown if h.causes] or shown, key=lambda h: -h.late_ms):
            worst.setdefault(hitch.cause, hitch.frame)
        ranks = {frame: rank for rank, frame in enumerate([*worst.values()][:_WORDED_CAUSES])}
        rows = [
            (
                hitch.frame,
                (_HITCH_HEIGHT - _CAUSE_STEP * ranks.get(hitch.frame, 0)) * self.plot.y_range.end,
                units.elided(hitch.cause, 50) if hitch.frame in ranks else "",
                self._anchor(hitch.frame),
                causes_text(hitch),
            )
            for hitch in shown
        ]
        theme.fill(self._hitches, rows)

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
        columns = columns_of(table, in_rows, colors, budget_ms, live=live)
        rows, names, top_ms = columns.rows, columns.names, columns.top_ms
        self._numbers = columns.numbers
        data = {"frame": self._numbers, "total": table.total_ms[rows]}
        while len(self._bands) < len(names):
            self._add_band()
        for index in range(len(self._bands)):
            cost, top = np.full((2, rows.size), np.nan)
            if index < len(names):
                cost, top = columns.costs[:, index], columns.tops[:, index]
            # Single precision is for the pixels alone: the hover reads `cost`.
            data[f"cost{index}"] = cost
            data[f"bottom{index}"] = (top - cost).astype(np.float32)
            data[f"top{index}"] = np.where(np.isnan(cost), np.nan, top).astype(np.float32)
        self._source.data = data
        for band, name, color in zip(self._bands, names, columns.colors, strict=False):
            band.name = units.elided(name, 80)
            band.glyph.update(fill_color=color, width=columns.width * 1.1)
        self.plot.x_range.update(start=columns.start, end=columns.end)
        self.plot.y_range.end = top_ms
        self._budget.update(location=min(budget_ms, top_ms), visible=budget_ms <= top_ms)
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
        """Returns the anchor of a mark's words, which hang on the side that has more room."""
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

    def _tapped(self, event: Any) -> None:
        if not self._numbers.size or event.x is None:
            return
        # A hitch's own column may be too thin to hit, or have made room for a neighbour.
        marked, in_view = np.array(self._hitches.data["x"], float), self.plot.x_range
        near = marked[np.abs(marked - event.x) <= _HITCH_REACH * (in_view.end - in_view.start)]
        numbers = near if near.size else self._numbers
        self._on_click(int(numbers[np.abs(numbers - event.x).argmin()]))
