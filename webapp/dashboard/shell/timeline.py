"""What the timelines share: bars along a time axis that zooms and pans, named as room allows."""

from collections.abc import Callable, Iterable
from typing import Any

from bokeh.events import RangesUpdate
from bokeh.models import ColumnDataSource, PanTool, WheelZoomTool

from pyengine.present import units
from webapp.dashboard.shell import theme

NARROWEST_PLOT_PX = 720


class TimeChart:
    """The base of a chart whose time axis zooms and pans, with names written on its bars.

    Times are in the unit of the x axis. `character_px` is the room that a name's letter gets.
    """

    def __init__(self, name: str, character_px: float, **options: Any) -> None:
        zoom = WheelZoomTool(dimensions="width", zoom_on_axis=False)
        tools = [zoom, PanTool(dimensions="width")]
        self.plot = theme.chart(
            name, sizing_mode="stretch_width", tools=tools, active_scroll=zoom, **options
        )
        self.plot.ygrid.visible = False
        self.plot.on_event(RangesUpdate, lambda event: self._label(event.x0, event.x1))
        self.plot.on_change("inner_width", lambda attr, old, new: self._resized(new))
        self._width_px = 0
        self._character_px = character_px
        #: The width to go by while the page has not told the real one.
        self.narrowest_px = NARROWEST_PLOT_PX
        #: The left, right, height and name of each bar that has a name written on it.
        self._named: Iterable[tuple[float, float, float, str]] = ()
        #: Shortens a name that its bar has no room for.
        self._cut: Callable[[str, int], str] = units.elided
        self._labels = ColumnDataSource({"x": [], "y": [], "text": []}, name=f"{name}-names")

    def _add_names(self) -> None:
        """Adds the names' glyph. Call this after adding the bars, so that it is drawn on top."""
        style = {"x_offset": 4, "anchor": "center_left", **theme.small_text("#0b0d12")}
        self.plot.text(x="x", y="y", text="text", source=self._labels, **style)

    @property
    def _in_view(self) -> tuple[float, float]:
        return self.plot.x_range.start, self.plot.x_range.end

    def _look_at(self, start: float, end: float) -> None:
        self.plot.x_range.update(start=start, end=end)
        self._label(start, end)

    def _resized(self, width_px: int) -> None:
        self._width_px = width_px
        self._label(*self._in_view)

    def _time_per_pixel(self, start: float, end: float) -> float:
        return (end - start) / (self._width_px if self._width_px > 0 else self.narrowest_px)

    def _label(self, start: float, end: float) -> None:
        character = self._time_per_pixel(start, end) * self._character_px
        labels = []
        for left, right, y, name in self._named:
            room = int((min(right, end) - max(left, start)) / character) - 1
            if room >= 3:
                labels.append((max(left, start), y, self._cut(" ".join(name.split()), room)))
        theme.fill(self._labels, labels)
