"""The Tile Browser: a pass's picture under the heatmap of its bins."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, DataRange1d, HoverTool, LinearColorMapper

from pyengine.analysis.surfaces import PlacedSurface, hottest_ms
from pyengine.capture.codec import DecodeError
from pyengine.capture.pictures import Picture
from pyengine.capture.tiles import Bin
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import update
from webapp.present.surface import microseconds, reading
from webapp.present.tiles import heat_colour

_SHADES = 64
_LEGEND_STOPS = 8


class TileBrowser:
    """Pixels count down from the top and the plot's y counts up, so y is the pixel row negated."""

    def __init__(self, on_select: Callable[[int], None], opacity: float) -> None:
        self._on_select = on_select
        self._bins: Sequence[Bin] = ()
        self._picture: Picture | None = None
        self._image = ColumnDataSource(_image_columns(None, (0, 0)), name="tile-picture")
        self._heat = ColumnDataSource(_columns([]), name="tile-map")
        self._selected = ColumnDataSource(_columns([]), name="tile-map-selection")
        self.legend = theme.html_pane("caption")
        palette = [heat_colour(shade / (_SHADES - 1)) for shade in range(_SHADES)]
        self._scale = LinearColorMapper(palette=palette, low=0, high=1, nan_color="#00000000")
        plot = self.plot = theme.chart(
            "tile-browser-chart",
            x_range=DataRange1d(range_padding=0.01),
            y_range=DataRange1d(range_padding=0.01),
            match_aspect=True,
            min_height=140,
        )
        plot.axis.visible = plot.grid.visible = False
        # Ranges that follow the data need some before the first trace.
        plot.scatter(x=[0], y=[0], alpha=0)
        plot.image_rgba(image="image", x=0, y="y", dw="width", dh="height", source=self._image)
        self._tiles = plot.quad(
            **theme.EDGES,
            fill_color={"field": "us", "transform": self._scale},
            fill_alpha=opacity,
            line_color=theme.PANEL,
            line_alpha=0.25,
            source=self._heat,
        )
        plot.quad(**theme.OUTLINE, source=self._selected)
        tooltips = [("bin at", "@place"), ("time", "@time")]
        plot.add_tools(HoverTool(renderers=[self._tiles], tooltips=tooltips, limit=1))
        theme.on_click(plot, self._tapped)

    def show(self, placed: PlacedSurface | None) -> None:
        grid = placed.grid if placed else None
        self._bins = grid.bins if grid else ()
        self._heat.data = _columns(self._bins)
        top_ms = hottest_ms(grid) if grid else 0
        self._scale.high = top_ms * 1000 or 1
        update(self.legend, object=_legend_markup(top_ms) if grid else "")
        picture = placed.surface.picture if placed else None
        if picture != self._picture:
            self._picture = picture
            self._image.data = _image_columns(picture, placed.surface.size if placed else (0, 0))

    def select(self, index: int | None) -> None:
        self._selected.data = _columns([] if index is None else self._bins[index : index + 1])

    def set_opacity(self, opacity: float) -> None:
        self._tiles.glyph.fill_alpha = opacity

    def _tapped(self, event: Any) -> None:
        for index, bin in enumerate(self._bins):
            if 0 <= event.x - bin.x < bin.width and 0 <= -event.y - bin.y < bin.height:
                self._on_select(index)


def _legend_markup(top_ms: float) -> str:
    stops = ",".join(heat_colour(stop / _LEGEND_STOPS) for stop in range(_LEGEND_STOPS + 1))
    scale = f'<i style="width:200px;margin:0;background:linear-gradient(to right,{stops})"></i>'
    return (
        f'<div class="legend"><b>0</b>{scale}<b>{microseconds(top_ms)}</b>'
        "a bin, net of fixed cost</div>"
    )


def _columns(bins: Sequence[Bin]) -> dict[str, Any]:
    return {
        "left": [bin.x for bin in bins],
        "right": [bin.x + bin.width for bin in bins],
        "top": [-bin.y for bin in bins],
        "bottom": [-bin.y - bin.height for bin in bins],
        "us": np.array([bin.time.mean_ms * 1000 if bin.time else np.nan for bin in bins]),
        "place": [f"({bin.x}, {bin.y})" for bin in bins],
        "time": [reading(bin.time) for bin in bins],
    }


def _image_columns(picture: Picture | None, size: tuple[int, int]) -> dict[str, Any]:
    nothing: dict[str, Any] = {"image": [], "y": [], "width": [], "height": []}
    if picture is None:
        return nothing
    try:
        rgb = np.frombuffer(picture.rgb(), np.uint8).reshape(picture.height, picture.width, 3)
    except DecodeError:
        # The times are still good without it.
        return nothing
    rgba = np.full((picture.height, picture.width, 4), 255, np.uint8)
    rgba[..., :3] = rgb[::-1]
    image = rgba.view(np.uint32)[..., 0]
    return {"image": [image], "y": [-size[1]], "width": [size[0]], "height": [size[1]]}
