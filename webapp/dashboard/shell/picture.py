"""A chart of a pass's picture, which a view draws over."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, DataRange1d

from pyengine.capture.codec import DecodeError
from pyengine.capture.pictures import Picture
from webapp.dashboard.shell import theme

#: Options for an image glyph whose source has `image_columns`.
IMAGE = {"image": "image", "x": 0, "y": "y", "dw": "width", "dh": "height"}


class PictureChart:
    """A plot that shows a picture, and passes the pixel of each click to `on_click`.

    Pixels count down from the top and the plot's y counts up, so y is the pixel row negated.
    """

    def __init__(self, name: str, source: str, on_click: Callable[[float, float], None]) -> None:
        self._picture: Picture | None = None
        self._image = ColumnDataSource(image_columns(None, (0, 0)), name=source)
        plot = self.plot = theme.chart(
            name,
            x_range=DataRange1d(range_padding=0.01),
            y_range=DataRange1d(range_padding=0.01),
            match_aspect=True,
            min_height=140,
        )
        plot.axis.visible = plot.grid.visible = False
        # Ranges that follow the data need some before the first picture.
        plot.scatter(x=[0], y=[0], alpha=0)
        plot.image_rgba(**IMAGE, source=self._image)
        theme.on_click(plot, lambda event: on_click(event.x, -event.y))

    def show_picture(self, picture: Picture | None, size: tuple[int, int]) -> None:
        """Shows the picture stretched to `size`, or nothing for None."""
        if picture != self._picture:
            self._picture = picture
            self._image.data = image_columns(_rgba(picture) if picture else None, size)


def image_columns(pixels: Any, size: tuple[int, int]) -> dict[str, Any]:
    """Returns an image glyph's data for `pixels`, top row first, or empty columns for None."""
    if pixels is None:
        return {"image": [], "y": [], "width": [], "height": []}
    image = np.ascontiguousarray(pixels[::-1])
    return {"image": [image], "y": [-size[1]], "width": [size[0]], "height": [size[1]]}


def _rgba(picture: Picture) -> Any:
    rgba = np.full((picture.height, picture.width, 4), 255, np.uint8)
    try:
        rgba[..., :3] = np.frombuffer(picture.rgb(), np.uint8).reshape(*rgba.shape[:2], 3)
    except DecodeError:
        # The times are still good without it.
        return None
    return rgba.view(np.uint32)[..., 0]
