"""Draws the lanes, and lets the user zoom, pan, hover and select in them."""

from collections.abc import Callable
from typing import Any

from bokeh.models import ColumnDataSource, CustomJSTickFormatter, FixedTicker, HoverTool

from pyengine.present import units
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.timeline import NARROWEST_PLOT_PX, TimeChart
from webapp.dashboard.tabs.frame.bar import Bar
from webapp.dashboard.tabs.frame.events import REGION_COLOR
from webapp.dashboard.tabs.frame.lanes import Lanes

_LANE_PX = 21
_AXIS_PX = 44
_CHARACTER_PX = 6.6
_REACH_PX = 3
_BESIDE_PICTURE_PX = 390


class Timeline(TimeChart):
    """The chart of one frame's lanes, which passes the row of a clicked bar to `on_select`."""

    def __init__(self, on_select: Callable[[int | None], None]) -> None:
        super().__init__("timeline-chart", _CHARACTER_PX)
        self._on_select = on_select
        self._lanes = Lanes()
        self._bars = ColumnDataSource(_boxes([]), name="timeline")
        self._selection = ColumnDataSource(_boxes([]), name="timeline-selection")
        self._dividers = ColumnDataSource(_boxes([]))
        plot = self.plot
        plot.xaxis.axis_label = "ms from the frame's first pass"
        plot.yaxis.ticker = FixedTicker(ticks=[])
        # Label overrides would do, but BokehJS rebuilds them in a race when they change quickly.
        self._titles = CustomJSTickFormatter(args={"titles": []}, code="return titles[tick] ?? ''")
        plot.yaxis.formatter = self._titles
        # The outline keeps a pass far shorter than a pixel in sight.
        bars = plot.quad(**theme.EDGES, color="color", alpha="alpha", source=self._bars)
        plot.segment("left", "top", "left", "bottom", color=theme.PANEL, source=self._dividers)
        plot.quad(**theme.OUTLINE, source=self._selection)
        self._add_names()
        self._hint = theme.label("\N{LEFTWARDS ARROW} earlier: Fit all shows it", theme.MUTED)
        plot.add_layout(self._hint)
        tooltips = [("event", "@name"), ("time", "@detail")]
        plot.add_tools(HoverTool(renderers=[bars], tooltips=tooltips, limit=3))
        theme.on_click(plot, self._tapped)

    def show(self, lanes: Lanes, *, beside_picture: bool) -> None:
        """Draws the lanes, and keeps the zoom as it is."""
        self.narrowest_px = _BESIDE_PICTURE_PX if beside_picture else NARROWEST_PLOT_PX
        self._lanes = lanes
        self._bars.data = _boxes(lanes.bars)
        self._dividers.data = _boxes([bar for bar in lanes.bars if bar.color == REGION_COLOR])
        count = max(1, len(lanes.titles))
        self.plot.height = _AXIS_PX + count * _LANE_PX
        self.plot.y_range.update(start=count - 0.5, end=-0.5)
        self.plot.yaxis.ticker.ticks = [lane for lane, title in enumerate(lanes.titles) if title]
        self._titles.args = {"titles": lanes.titles}
        self._named = [(b.left_ms, b.right_ms, b.lane, b.name) for b in lanes.bars if not b.faint]
        self._label(*self._in_view)

    def fit(self, *, cpu: bool) -> None:
        """Zooms to the GPU's work, or with `cpu` to the CPU's as well."""
        bars = [bar for bar in self._lanes.bars if bar.row is not None or cpu]
        left = min((bar.left_ms for bar in bars), default=0.0)
        right = max((bar.right_ms for bar in bars), default=1.0)
        # CPU work close by comes into a view of the GPU's work too, at little cost in scale.
        near = [bar.left_ms for bar in self._lanes.bars if bar.left_ms > left - (right - left) / 2]
        left = min([left, *near])
        margin = (right - left) / 100 or 0.05
        self._look_at(left - margin, right + margin)

    def select(self, row: int | None) -> None:
        """Outlines the bars of the event in this row, or none."""
        chosen = [bar for bar in self._lanes.bars if row is not None and bar.row == row]
        self._selection.data = _boxes([bar for bar in chosen if not bar.faint])

    def _label(self, start: float, end: float) -> None:
        super()._label(start, end)
        in_cpu_lane = [bar for bar in self._lanes.bars if bar.row is None]
        if in_cpu_lane and not any(start < bar.right_ms for bar in in_cpu_lane):
            self._hint.update(y=in_cpu_lane[0].lane, visible=True)
        else:
            self._hint.visible = False

    def _tapped(self, event: Any) -> None:
        def distance(bar: Bar) -> float:
            return float(max(bar.left_ms - event.x, event.x - bar.right_ms, 0))

        in_lane = [bar for bar in self._lanes.bars if bar.lane == round(event.y)]
        nearest = min(in_lane, key=distance, default=None)
        reach_ms = _REACH_PX * self._time_per_pixel(*self._in_view)
        self._on_select(nearest.row if nearest and distance(nearest) <= reach_ms else None)


def _boxes(bars: list[Bar]) -> dict[str, Any]:
    return {
        "left": [bar.left_ms for bar in bars],
        "right": [bar.right_ms for bar in bars],
        "top": [bar.lane - 0.4 for bar in bars],
        "bottom": [bar.lane + 0.4 for bar in bars],
        "color": [bar.color for bar in bars],
        "alpha": [0.25 if bar.faint else 1 for bar in bars],
        "name": [units.shortened(bar.name) + " (idle before)" * bar.faint for bar in bars],
        "detail": [bar.detail for bar in bars],
    }
