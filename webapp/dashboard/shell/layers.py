"""How many fragments each pixel got, as a heatmap over a pass's target."""

from typing import Any

from bokeh.models import ColumnDataSource, HoverTool, LinearColorMapper

from pyengine.capture.codec import DecodeError
from pyengine.capture.pictures import LayerMap
from pyengine.measurements.tiles.layout import layer_counts
from pyengine.measurements.tiles.wording import heat_palette
from webapp.dashboard.shell.picture import IMAGE, image_columns


class LayerImage:
    """A heatmap of overdraw that is added to a plot, with each pixel's count on hover."""

    def __init__(self, plot: Any, name: str, opacity: float = 1) -> None:
        self._source = ColumnDataSource(image_columns(None, (0, 0)), name=name)
        self._scale = LinearColorMapper(palette=heat_palette(), low=0, high=1)
        self.image = plot.image(
            **IMAGE, color_mapper=self._scale, global_alpha=opacity, source=self._source
        )
        plot.add_tools(HoverTool(renderers=[self.image], tooltips=[("layers", "@image")]))

    def show(self, found: LayerMap | None, size: tuple[int, int]) -> int | None:
        """Draws the counts, and returns the top of the scale, or None with nothing to draw."""
        layers = _counts(found) if found else None
        self._source.data = image_columns(layers, size)
        if layers is None:
            return None
        self._scale.high = most = int(layers.max()) or 1
        return most


def _counts(found: LayerMap) -> Any:
    try:
        return layer_counts(found)
    except DecodeError:
        # The times are still good without it.
        return None
