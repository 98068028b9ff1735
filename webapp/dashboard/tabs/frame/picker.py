"""A pass's picture, with the selected draws lit up. A click on it picks a draw."""

import contextlib
import math
from collections.abc import Callable

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, LinearColorMapper

from pyengine.analysis.owners import OwnerMap, Patch
from pyengine.capture.codec import DecodeError
from pyengine.capture.pictures import Spans
from pyengine.measurements.draws.saved import PassDraws
from pyengine.present import units
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.picture import IMAGE, PictureChart, image_columns
from webapp.dashboard.shell.view import update

#: Over the other pixels, and over the selected ones. A tint, since a black object stays black.
_VEILS = ["#000000a8", f"{theme.WARNING}70"]
_RING_PX = 30


class Picker(PictureChart):
    """A picture that highlights the selected draws, and passes clicked ones to `on_pick`."""

    def __init__(self, on_pick: Callable[[Spans], None]) -> None:
        super().__init__("draw-picker-chart", "draw-picture", self._clicked)
        self._on_pick = on_pick
        self._item: PassDraws | None = None
        self._draws: Spans = ()
        self._owners: OwnerMap | None = None
        self._veil = ColumnDataSource(image_columns(None, (0, 0)), name="draw-highlight")
        self._ring = ColumnDataSource({"x": [], "y": []}, name="draw-ring")
        veils = LinearColorMapper(palette=_VEILS, low=0, high=1)
        self.plot.image(**IMAGE, color_mapper=veils, source=self._veil)
        ring = {"fill_color": None, "line_color": theme.WARNING, "line_width": 2}
        self.plot.scatter("x", "y", size=_RING_PX, source=self._ring, **ring)
        self._caption = theme.html_pane("caption", margin=(0, 0, 2, 0))
        self.panel = pn.Column(
            theme.chart_pane(self.plot),
            self._caption,
            css_classes=["picker"],
            visible=False,
        )

    def show(self, item: PassDraws | None, draws: Spans) -> None:
        """Shows a replayed pass's picture with these draws highlighted, or hides if it has none."""
        if item is self._item and draws == self._draws:
            return
        if item is not self._item:
            self._load(item)
        self._item, self._draws = item, draws
        owners = self._owners
        patch = owners.patch(draws) if owners and draws else None
        veil = patch.mask.astype(np.uint8) if patch else None
        self._veil.data = image_columns(veil, owners.size if owners else (0, 0))
        spots = list(filter(None, [patch.spot] if patch and patch.tiny else []))
        self._ring.data = {"x": [x + 0.5 for x, _ in spots], "y": [-y - 0.5 for _, y in spots]}
        if item:
            words = _words(patch) if owners else "Its pixels' draws cannot be read."
            update(self._caption, object=f"<b>{units.escaped(item.name, 30)}</b>. {words}")

    def _load(self, item: PassDraws | None) -> None:
        self._owners = None
        if item and item.owners:
            with contextlib.suppress(DecodeError):
                self._owners = OwnerMap(item.owners)
        picture = item.picture if item else None
        self.show_picture(picture, (picture.width, picture.height) if picture else (0, 0))
        update(self.panel, visible=picture is not None)

    def _clicked(self, x: float, y: float) -> None:
        if self._owners:
            self._on_pick(self._owners.draws_at(math.floor(x), math.floor(y)))


def _words(patch: Patch | None) -> str:
    if patch is None:
        return "Click a pixel to select its draw."
    if not patch.share:
        return "No pixel: it is hidden, off screen or very small."
    share = "under 0.1%" if patch.share < 0.001 else units.percent(patch.share)
    if patch.others:
        others = units.counted(patch.others, "other draw")
        return f"Covers {share} with {others} not told apart."
    return f"The selection covers {share}."
