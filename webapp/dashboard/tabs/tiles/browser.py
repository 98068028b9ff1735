"""The Tile Browser: a pass's picture under the heatmap of its bins' times, or of its overdraw."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, HoverTool, LinearColorMapper

from pyengine.measurements.tiles.facts import reading
from pyengine.measurements.tiles.layout import PlacedSurface, heat_ms, hottest_ms
from pyengine.measurements.tiles.saved import Bin
from pyengine.measurements.tiles.wording import heat_palette
from pyengine.present.units import duration
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.layers import LayerImage
from webapp.dashboard.shell.picture import PictureChart
from webapp.dashboard.shell.view import update

_LEGEND_STOPS = 9


class TileBrowser(PictureChart):
    """A picture under a heatmap, which passes a clicked bin's index to `on_select`."""

    def __init__(self, on_select: Callable[[int], None], opacity: float) -> None:
        super().__init__("tile-browser-chart", "tile-picture", self._clicked)
        self._on_select = on_select
        self._bins: Sequence[Bin] = ()
        self._heat = ColumnDataSource(_columns([]), name="tile-map")
        self._selected = ColumnDataSource(_columns([]), name="tile-map-selection")
        self.legend = theme.html_pane("caption")
        palette = heat_palette()
        self._scale = LinearColorMapper(palette=palette, low=0, high=1, nan_color="#00000000")
        plot = self.plot
        self._tiles = plot.quad(
            **theme.EDGES,
            fill_color={"field": "heat", "transform": self._scale},
            fill_alpha=opacity,
            line_color=theme.PANEL,
            line_alpha=0.25,
            source=self._heat,
        )
        self._layers = LayerImage(plot, "tile-layers", opacity)
        plot.quad(**theme.OUTLINE, source=self._selected)
        tooltips = [("bin at", "@place"), ("time", "@time")]
        plot.add_tools(HoverTool(renderers=[self._tiles], tooltips=tooltips, limit=1))

    def show(self, placed: PlacedSurface | None, *, overdraw: bool) -> None:
        """Shows a surface under its bins' times, or with `overdraw` under its layer counts."""
        grid = placed.grid if placed else None
        self._bins = grid.bins if grid else ()
        self._heat.data = _columns(self._bins)
        top_ms = hottest_ms(grid) if grid else 0
        self._scale.high = top_ms * 1000 or 1
        surface, size = (placed.surface, placed.surface.size) if placed else (None, (0, 0))
        self.show_picture(surface.picture if surface else None, size)
        counted = surface.overdraw if surface and overdraw else None
        most = self._layers.show(counted.layers if counted else None, size)
        self._tiles.visible = not overdraw
        legend = _legend_markup(f"{most:,}", "layers, after the depth test") if most else ""
        if grid and not overdraw:
            legend = _legend_markup(duration(top_ms), "a bin, net of fixed cost; noise as 0")
        update(self.legend, object=legend)

    def select(self, index: int | None) -> None:
        """Outlines the bin with this index, or none."""
        self._selected.data = _columns([] if index is None else self._bins[index : index + 1])

    def set_opacity(self, opacity: float) -> None:
        """Sets how much the heatmap hides the picture, from 0 to 1."""
        self._tiles.glyph.fill_alpha = self._layers.image.glyph.global_alpha = opacity

    def _clicked(self, x: float, y: float) -> None:
        for index, bin in enumerate(self._bins):
            if 0 <= x - bin.x < bin.width and 0 <= y - bin.y < bin.height:
                self._on_select(index)


def _legend_markup(top: str, meaning: str) -> str:
    stops = ",".join(heat_palette(_LEGEND_STOPS))
    scale = f'<i style="width:200px;margin:0;background:linear-gradient(to right,{stops})"></i>'
    return f'<div class="legend"><b>0</b>{scale}<b>{top}</b>{meaning}</div>'


def _columns(bins: Sequence[Bin]) -> dict[str, Any]:
    return {
        "left": [bin.x for bin in bins],
        "right": [bin.x + bin.width for bin in bins],
        "top": [-bin.y for bin in bins],
        "bottom": [-bin.y - bin.height for bin in bins],
        "us": np.array([bin.time.mean_ms * 1000 if bin.time else np.nan for bin in bins]),
        "heat": np.array([heat_ms(bin) * 1000 if bin.time else np.nan for bin in bins]),
        "place": [f"({bin.x}, {bin.y})" for bin in bins],
        "time": [reading(bin.time) for bin in bins],
    }
