"""The layers of an overdraw finding, as a heatmap over the pass's target."""

from typing import Any

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, HoverTool, LinearColorMapper

from pyengine.capture.codec import DecodeError
from pyengine.capture.why import Finding
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.picture import IMAGE, PictureChart, image_columns
from webapp.dashboard.shell.view import update
from webapp.present import units
from webapp.present.tiles import heat_colour

_SHADES = 64


class OverdrawMap(PictureChart):
    def __init__(self) -> None:
        super().__init__("overdraw-chart", "overdraw-picture", lambda x, y: None)
        self._layers = ColumnDataSource(image_columns(None, (0, 0)), name="overdraw-map")
        palette = [heat_colour(shade / (_SHADES - 1)) for shade in range(_SHADES)]
        self._scale = LinearColorMapper(palette=palette, low=0, high=1)
        image = self.plot.image(**IMAGE, color_mapper=self._scale, source=self._layers)
        self.plot.add_tools(HoverTool(renderers=[image], tooltips=[("layers", "@image")]))
        self._caption = theme.html_pane("caption")
        fill: dict[str, Any] = {"sizing_mode": "stretch_both", "css_classes": ["chart"]}
        chart = pn.pane.Bokeh(self.plot, **fill)
        self.panel = pn.Column(self._caption, chart, **fill, visible=False)

    def show(self, finding: Finding | None) -> None:
        update(self.panel, visible=False)
        if not (finding and (found := finding.layers) and finding.evidence.size):
            return
        try:
            layers = np.frombuffer(found.counts(), "<u2").reshape(found.height, found.width)
        except DecodeError:
            # The finding is still good without it.
            return
        self._scale.high = most = int(layers.max()) or 1
        self._layers.data = image_columns(layers, finding.evidence.size)
        where = units.escaped(finding.draw or finding.pass_name, 60)
        update(self._caption, object=f"<b>Layers</b> of {where}, from 0 to {most:,}.")
        update(self.panel, visible=True)
