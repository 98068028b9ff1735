"""Draws the lanes, and lets the user zoom, pan, hover and select in them."""

from collections.abc import Callable
from typing import Any

from bokeh.events import RangesUpdate
from bokeh.models import (
    ColumnDataSource,
    CustomJSTickFormatter,
    FixedTicker,
    HoverTool,
    PanTool,
    WheelZoomTool,
)

from webapp.dashboard import text
from webapp.dashboard.shell import theme
from webapp.dashboard.tabs.frame.lanes import Bar, Lanes

_LANE_PX = 21
_AXIS_PX = 44
_CHARACTER_PX = 6.6
_REACH_PX = 3
_NARROWEST_PLOT_PX = 720


class Timeline:
    def __init__(self, on_select: Callable[[int | None], None]) -> None:
        self._on_select = on_select
        self._lanes = Lanes()
        self._bars = ColumnDataSource(_boxes([]), name="timeline")
        self._selection = ColumnDataSource(_boxes([]), name="timeline-selection")
        self._dividers = ColumnDataSource(_boxes([]))
        self._labels = ColumnDataSource({"x": [], "y": [], "text": []})
        zoom = WheelZoomTool(dimensions="width", zoom_on_axis=False)
        plot = self.plot = theme.chart(
            "timeline-chart",
            sizing_mode="stretch_width",
            x_axis_label="ms from the frame's first pass",
            tools=[zoom, PanTool(dimensions="width")],
            active_scroll=zoom,
        )
        plot.ygrid.visible = False
        plot.yaxis.ticker = FixedTicker(ticks=[])
        # Label overrides would do, but BokehJS rebuilds them in a race when they change quickly.
        self._titles = CustomJSTickFormatter(args={"titles": []}, code="return titles[tick] ?? ''")
        plot.yaxis.formatter = self._titles
        box = {"left": "left", "right": "right", "top": "top", "bottom": "bottom"}
        # The outline keeps a pass far shorter than a pixel in sight.
        bars = plot.quad(**box, color="color", alpha="alpha", source=self._bars)
        plot.segment("left", "top", "left", "bottom", color=theme.PANEL, source=self._dividers)
        plot.quad(**box, fill_color=None, line_color="white", line_width=2, source=self._selection)
        plot.text(
            x="x",
            y="y",
            text="text",
            x_offset=4,
            anchor="center_left",
            source=self._labels,
            **theme.small_text("#0b0d12"),
        )
        self._hint = theme.label("\N{LEFTWARDS ARROW} earlier: Fit all shows it", theme.MUTED)
        plot.add_layout(self._hint)
        tooltips = [("event", "@name"), ("time", "@detail")]
        plot.add_tools(HoverTool(renderers=[bars], tooltips=tooltips, limit=3))
        theme.on_click(plot, self._tapped)
        plot.on_event(RangesUpdate, lambda event: self._label(event.x0, event.x1))

    def show(self, lanes: Lanes) -> None:
        self._lanes = lanes
        self._bars.data = _boxes(lanes.bars)
        self._dividers.data = _boxes([bar for bar in lanes.bars if bar.color == theme.REGION])
        count = max(1, len(lanes.titles))
        self.plot.height = _AXIS_PX + count * _LANE_PX
        self.plot.y_range.update(start=count - 0.5, end=-0.5)
        self.plot.yaxis.ticker.ticks = [lane for lane, title in enumerate(lanes.titles) if title]
        self._titles.args = {"titles": lanes.titles}
        self._label(self.plot.x_range.start, self.plot.x_range.end)

    def fit(self, *, cpu: bool) -> None:
        bars = [bar for bar in self._lanes.bars if bar.row is not None or cpu]
        left = min((bar.left_ms for bar in bars), default=0.0)
        right = max((bar.right_ms for bar in bars), default=1.0)
        # CPU work close by comes into a view of the GPU's work too, at little cost in scale.
        near = [bar.left_ms for bar in self._lanes.bars if bar.left_ms > left - (right - left) / 2]
        left = min([left, *near])
        margin = (right - left) / 100 or 0.05
        self.plot.x_range.update(start=left - margin, end=right + margin)
        self._label(left - margin, right + margin)

    def select(self, row: int | None) -> None:
        chosen = [bar for bar in self._lanes.bars if row is not None and bar.row == row]
        self._selection.data = _boxes([bar for bar in chosen if not bar.faint])

    def _pixel_ms(self, start_ms: float, end_ms: float) -> float:
        width = self.plot.properties_with_values(include_undefined=True).get("inner_width")
        return (end_ms - start_ms) / (
            width if isinstance(width, int) and width else _NARROWEST_PLOT_PX
        )

    def _label(self, start_ms: float, end_ms: float) -> None:
        """Name the bars that have room for it at this zoom."""
        character_ms = self._pixel_ms(start_ms, end_ms) * _CHARACTER_PX
        labels: dict[str, Any] = {"x": [], "y": [], "text": []}
        for bar in self._lanes.bars:
            left = max(bar.left_ms, start_ms)
            room = int((min(bar.right_ms, end_ms) - left) / character_ms) - 1
            if room >= 3 and not bar.faint:
                labels["x"].append(left)
                labels["y"].append(bar.lane)
                labels["text"].append(text.shortened(" ".join(bar.name.split()), room))
        in_cpu_lane = [bar for bar in self._lanes.bars if bar.row is None]
        if in_cpu_lane and not any(start_ms < bar.right_ms for bar in in_cpu_lane):
            self._hint.update(y=in_cpu_lane[0].lane, visible=True)
        else:
            self._hint.visible = False
        self._labels.data = labels

    def _tapped(self, event: Any) -> None:
        def distance(bar: Bar) -> float:
            return float(max(bar.left_ms - event.x, event.x - bar.right_ms, 0))

        in_lane = [bar for bar in self._lanes.bars if bar.lane == round(event.y)]
        nearest = min(in_lane, key=distance, default=None)
        reach_ms = _REACH_PX * self._pixel_ms(self.plot.x_range.start, self.plot.x_range.end)
        self._on_select(nearest.row if nearest and distance(nearest) <= reach_ms else None)


def _boxes(bars: list[Bar]) -> dict[str, Any]:
    return {
        "left": [bar.left_ms for bar in bars],
        "right": [bar.right_ms for bar in bars],
        "top": [bar.lane - 0.4 for bar in bars],
        "bottom": [bar.lane + 0.4 for bar in bars],
        "color": [bar.color for bar in bars],
        "alpha": [0.25 if bar.faint else 1 for bar in bars],
        "name": [text.shortened(bar.name) + " (idle before)" * bar.faint for bar in bars],
        "detail": [bar.detail for bar in bars],
    }
