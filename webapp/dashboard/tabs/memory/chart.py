"""Live GPU memory at each frame, with a band for each of the largest labels."""

import numpy as np
from bokeh.models import ColumnDataSource, HoverTool, NumeralTickFormatter

from pyengine.analysis.usage.memory import Memory, Objects
from pyengine.present import units
from pyengine.present.colors import OTHER
from pyengine.present.html import ColorOf
from webapp.dashboard.shell import theme

MOST_BANDS = 12
_MOST_POINTS = 480
_UNITS = {"GB": 1e9, "MB": 1e6, "kB": 1e3}


class MemoryChart:
    """A stacked area chart of GPU memory by label."""

    def __init__(self) -> None:
        self._source = ColumnDataSource(
            {"xs": [], "ys": [], "color": [], "name": []}, name="memory"
        )
        plot = self.plot = theme.chart("memory-chart", x_axis_label="frame", min_height=120)
        plot.xaxis.formatter = NumeralTickFormatter(format="0,0")
        plot.xgrid.visible = False
        plot.patches(xs="xs", ys="ys", color="color", line_width=0, source=self._source)
        plot.add_tools(HoverTool(tooltips="@name", point_policy="follow_mouse"))

    def draw(self, memory: Memory | None, color_of: ColorOf) -> None:
        """Draws the memory at each frame, or nothing with fewer than two frames."""
        data: dict[str, list[object]] = {"xs": [], "ys": [], "color": [], "name": []}
        if memory and len(memory.numbers) > 1:
            rows = _fullest_of_each_stretch(memory)
            frames, total = memory.numbers[rows], memory.bytes_by_frame[rows]
            unit = next((name for name, size in _UNITS.items() if total.max() >= size), "kB")
            # Leaks go on top, where their growth does not tilt the other bands.
            shown = sorted(
                memory.objects[:MOST_BANDS], key=lambda o: bool(o.growth_bytes_per_frame)
            )
            bands = [
                (_words(o), color_of(o.name), memory.series(o.name, o.type)[rows]) for o in shown
            ]
            if memory.objects[MOST_BANDS:]:
                bands.insert(0, ("other labels", OTHER, total - sum(b[2] for b in bands)))
            bottom = np.zeros(len(rows))
            for name, color, live in bands:
                top = bottom + live / _UNITS[unit]
                band = np.r_[frames, frames[::-1]], np.r_[top, bottom[::-1]], color, name
                for column, value in zip(data.values(), band, strict=True):
                    column.append(value)
                bottom = top
            self.plot.x_range.update(start=frames[0], end=frames[-1])
            self.plot.y_range.update(end=1.08 * bottom.max() or 1)
            self.plot.yaxis.axis_label = f"live ({unit})"
        self._source.data = data


def _words(objects: Objects) -> str:
    return f"{units.shortened(objects.name)} ({objects.type}): {units.size(objects.bytes)} now"


def _fullest_of_each_stretch(memory: Memory) -> list[int]:
    live = memory.bytes_by_frame
    stretches = np.array_split(np.arange(len(live)), min(len(live), _MOST_POINTS))
    return sorted({0, len(live) - 1, *(int(rows[live[rows].argmax()]) for rows in stretches)})
