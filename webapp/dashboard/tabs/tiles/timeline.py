"""The Tile Timeline: surfaces, their bins and their stages, in three zoomable rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from bokeh.models import ColumnDataSource, CustomJSTickFormatter, FixedTicker, HoverTool

from pyengine.measurements.tiles.facts import describe, reading
from pyengine.measurements.tiles.layout import PlacedSurface, heat_ms, hottest_ms
from pyengine.measurements.tiles.saved import StageType
from pyengine.measurements.tiles.wording import heat_colour
from pyengine.present import units
from pyengine.present.html import ColorOf
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.timeline import TimeChart
from webapp.dashboard.tabs.tiles.selection import Selection

_STAGE_COLORS = {
    StageType.LOAD_COLOR: "#56b4e9",
    StageType.LOAD_DS: "#2f7fd0",
    StageType.CLEAR: "#e4e8ef",
    StageType.BINNING: "#f0e442",
    StageType.RENDER: "#1fae85",
    StageType.STORE_COLOR: "#e69f00",
    StageType.STORE_DS: "#e0651a",
    StageType.BLIT: "#cc79a7",
    StageType.COMPUTE: "#9d8cff",
}
# Most stages are far shorter than a pixel, so each also gets a dot. Neighbours' dots are stacked.
_DOTTED = [stage for stage in _STAGE_COLORS if stage not in (StageType.RENDER, StageType.COMPUTE)]
_DOT_HEIGHTS: dict[StageType, float] = {stage: 2.3 + n / 2 for n, stage in enumerate(_DOTTED)}
_SURFACES, _BINS, _STAGES = (0.05, 0.95), (1.05, 1.95), (2.05, 5.55)
_UNIT_PX = 20
_AXIS_PX = 26
_REACH_PX = 5
_CHARACTER_PX = 6.2


@dataclass(frozen=True, slots=True)
class _Box:
    selection: Selection
    left_us: float
    right_us: float
    row: tuple[float, float]
    color: str
    name: str
    time: str

    @property
    def dot_height(self) -> float | None:
        return _DOT_HEIGHTS.get(self.selection.stage) if self.selection.stage else None


def key_markup() -> str:
    """Returns the HTML of the legend for the stages' colours."""
    stages = "".join(
        f'<span><i style="background:{color}"></i>{stage}</span>'
        for stage, color in _STAGE_COLORS.items()
    )
    return f'<div class="legend">{stages}<span>\N{WHITE CIRCLE} in the noise</span></div>'


class TileTimeline(TimeChart):
    """The chart of a trace, which passes a clicked surface, bin or stage to `on_select`."""

    def __init__(self, on_select: Callable[[Selection], None]) -> None:
        height = round(_AXIS_PX + _STAGES[1] * _UNIT_PX)
        super().__init__("tile-timeline-chart", _CHARACTER_PX, height=height)
        self._on_select = on_select
        # A surface's description begins with its name.
        self._cut = units.shortened
        self._boxes: list[_Box] = []
        self._bars = ColumnDataSource(_columns([]), name="tile-timeline")
        self._dots = ColumnDataSource(_dot_columns([]), name="tile-stages")
        self._selected = ColumnDataSource(_columns([]), name="tile-timeline-selection")
        plot = self.plot
        plot.y_range.update(start=_STAGES[1] + 0.05, end=0)
        plot.xaxis.formatter = CustomJSTickFormatter(code="return timeTick(tick, ticks)")
        titles = {"Surfaces": _SURFACES, "Bins": _BINS, "Stages": _STAGES}
        middles = {round(sum(row) / 2, 2): title for title, row in titles.items()}
        plot.yaxis.update(ticker=FixedTicker(ticks=list(middles)), major_label_overrides=middles)
        style = {"fill_color": "color", "line_color": theme.PANEL, "line_alpha": 0.4}
        bars = plot.quad(**theme.EDGES, **style, source=self._bars)
        plot.quad(**theme.OUTLINE, source=self._selected)
        dots = plot.scatter(
            x="x", y="y", size=8, fill_color="fill", line_color="color", source=self._dots
        )
        self._add_names()
        tooltips = [("what", "@name"), ("time", "@time")]
        plot.add_tools(HoverTool(renderers=[bars, dots], tooltips=tooltips, limit=1))
        theme.on_click(plot, self._tapped)

    def show(self, layout: Sequence[PlacedSurface], colors: ColorOf) -> None:
        """Draws the surfaces with their bins and stages."""
        self._boxes = [
            box for index, placed in enumerate(layout) for box in _boxes(index, placed, colors)
        ]
        self._bars.data = _columns(self._boxes)
        self._dots.data = _dot_columns(self._boxes)
        surfaces = (box for box in self._boxes if box.row is _SURFACES)
        self._named = [(box.left_us, box.right_us, 0.5, box.name) for box in surfaces]

    def fit(self, start_ms: float, end_ms: float) -> None:
        """Zooms to this span, with a small margin."""
        margin_us = (end_ms - start_ms) * 10 or 1
        self._look_at(start_ms * 1000 - margin_us, end_ms * 1000 + margin_us)

    def select(self, selection: Selection | None) -> None:
        """Outlines the selection, and pans to it if it is out of view."""
        chosen = [box for box in self._boxes if box.selection == selection]
        self._selected.data = _columns(chosen)
        start_us, end_us = self._in_view
        for box in chosen:
            if box.right_us < start_us or box.left_us > end_us:
                shift_us = (box.left_us + box.right_us - start_us - end_us) / 2
                self._look_at(start_us + shift_us, end_us + shift_us)

    def _tapped(self, event: Any) -> None:
        pixel_us = self._time_per_pixel(*self._in_view)

        def distance_px(box: _Box) -> float:
            """Returns the pointer's distance from a box: below 0 on a dot, which lies on top."""
            if box.dot_height is not None and abs(event.y - box.dot_height) * _UNIT_PX < _REACH_PX:
                from_dot_px: float = abs(event.x - (box.left_us + box.right_us) / 2) / pixel_us
                if from_dot_px < _REACH_PX:
                    return from_dot_px - _REACH_PX
            return float(max(box.left_us - event.x, event.x - box.right_us, 0) / pixel_us)

        in_row = [box for box in self._boxes if box.row[0] <= event.y <= box.row[1]]
        nearest = min(in_row, key=distance_px, default=None)
        if nearest and distance_px(nearest) <= _REACH_PX:
            self._on_select(nearest.selection)


def _boxes(index: int, placed: PlacedSurface, colors: ColorOf) -> Iterator[_Box]:
    surface, grid = placed.surface, placed.grid
    span = (placed.start_ms * 1000, placed.end_ms * 1000)
    name, time = units.shortened(describe(placed), 200), reading(placed.duration)
    yield _Box(Selection(index), *span, _SURFACES, colors(surface.name), name, time)
    top_ms = (hottest_ms(grid) if grid else 0) or 1
    for stage in placed.stages:
        span, time = (stage.start_ms * 1000, stage.end_ms * 1000), reading(stage.time)
        selection, color = Selection(index, stage.bin, stage.type), _STAGE_COLORS[stage.type]
        yield _Box(selection, *span, _STAGES, color, stage.type.value, time)
        if grid and stage.bin is not None:
            bin = grid.bins[stage.bin]
            heat = heat_colour(heat_ms(bin) / top_ms)
            name = f"bin at ({bin.x}, {bin.y})"
            yield _Box(Selection(index, stage.bin), *span, _BINS, heat, name, time)


def _columns(boxes: Sequence[_Box]) -> dict[str, Any]:
    return {
        "left": [box.left_us for box in boxes],
        "right": [box.right_us for box in boxes],
        "top": [box.row[0] for box in boxes],
        "bottom": [box.row[1] for box in boxes],
        "color": [box.color for box in boxes],
        "name": [box.name for box in boxes],
        "time": [box.time for box in boxes],
    }


def _dot_columns(boxes: Sequence[_Box]) -> dict[str, Any]:
    dotted = [box for box in boxes if box.dot_height is not None]
    return {
        **_columns(dotted),
        "x": [(box.left_us + box.right_us) / 2 for box in dotted],
        "y": [box.dot_height for box in dotted],
        "fill": [box.color if box.right_us > box.left_us else theme.PANEL for box in dotted],
    }
