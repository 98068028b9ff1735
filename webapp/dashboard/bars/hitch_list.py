"""The frames that were far slower than those around them. Choosing one opens it."""

import panel as pn

from pyengine.capture.contents import Hitch
from webapp.dashboard.shell.view import Bound
from webapp.dashboard.state.shown import Shown
from webapp.present.units import duration, shortened


class HitchList:
    def __init__(self, shown: Shown) -> None:
        self._shown = shown
        self.panel = pn.widgets.MultiSelect(
            size=5, sizing_mode="stretch_width", margin=(8, 4), css_classes=["hitches"]
        )
        self._choice = Bound(self.panel, self._chosen)

    def _chosen(self, frames: list[int]) -> None:
        if frames:
            self._shown.inspect(frames[0])

    def refresh(self) -> None:
        shown = self._shown
        hitches = [hitch for stream in shown.lineage for hitch in stream.hitches]
        options = {_describe(hitch): hitch.frame for hitch in reversed(hitches)}
        self._choice.show(
            [frame for frame in options.values() if frame == shown.selected_frame][:1],
            options=options,
            label=f"Hitches ({len(hitches)})",
            visible=bool(hitches),
        )


def _describe(hitch: Hitch) -> str:
    return shortened(
        f"{hitch.frame}: {hitch.cause}, {hitch.side.upper()} {duration(hitch.time_ms)}, "
        f"norm {duration(hitch.norm_ms)}",
        160,
    )
