"""The layers of an overdraw finding, as a heatmap over the pass's target."""

from typing import Any

import panel as pn

from pyengine.measurements.why.saved import Finding
from pyengine.present import units
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.layers import LayerImage
from webapp.dashboard.shell.picture import PictureChart
from webapp.dashboard.shell.view import update


class OverdrawMap(PictureChart):
    """A heatmap of how many layers were drawn on each pixel, with its caption."""

    def __init__(self) -> None:
        super().__init__("overdraw-chart", "overdraw-picture", lambda x, y: None)
        self._layers = LayerImage(self.plot, "overdraw-map")
        self._caption = theme.html_pane("caption")
        fill: dict[str, Any] = {"sizing_mode": "stretch_both", "css_classes": ["chart"]}
        chart = pn.pane.Bokeh(self.plot, **fill)
        fill["css_classes"] = ["chart", "pictured"]
        self.panel = pn.Column(self._caption, chart, **fill, visible=False)

    def show(self, finding: Finding | None) -> None:
        """Draws the finding's layers, or hides if it has none."""
        update(self.panel, visible=False)
        size = finding.evidence.size if finding else None
        if finding and size and (most := self._layers.show(finding.layers, size)):
            where = units.escaped(finding.draw or finding.pass_name, 60)
            update(self._caption, object=f"<b>Layers</b> of {where}, from 0 to {most:,}.")
            update(self.panel, visible=True)
