"""The intervals side by side, every sample, and the sweep. Times span decades, so axes are log."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from bokeh.models import ColumnDataSource, FixedTicker, HoverTool, NumeralTickFormatter

from pyengine.capture.bench import BenchResult, Interval, Phase
from pyengine.present import units
from webapp.dashboard.shell import theme

_PHASE_COLORS = {
    Phase.CONSTRUCT: "#b48ead",
    Phase.COMPILE: "#ff8a65",
    Phase.UPLOAD: "#ffd166",
    Phase.FIRST_RUN: "#f06595",
    Phase.WARM: "#5cc8ff",
    Phase.WARM_GPU: "#69db7c",
    Phase.READBACK: "#9d8cff",
    Phase.END_TO_END: "#e4e8ef",
}
_NUMPY_COLOR = theme.MUTED
_HEIGHT = 226
_MAX_TICKS = 4


def colored(result: BenchResult) -> list[tuple[Interval, str]]:
    """Returns each of the benchmark's intervals with its colour, NumPy's last."""
    phases = [(interval, _PHASE_COLORS[phase]) for phase, interval in result.phases.items()]
    return phases + ([(result.numpy, _NUMPY_COLOR)] if result.numpy else [])


class IntervalsChart:
    """A chart with a row for each interval, showing its median and its range."""

    def __init__(self) -> None:
        self.plot = plot = _chart("bench-intervals", "Intervals: median, min to max", "x")
        self._source = source = _source("bench-intervals-data", "row low median high color tip")
        plot.segment("low", "row", "high", "row", color="color", line_width=2, source=source)
        _dots(plot, source, "median", "row", size=8)
        plot.ygrid.visible = False
        plot.yaxis.ticker = FixedTicker(ticks=[])
        _label_times(plot.xaxis)

    def show(self, result: BenchResult) -> None:
        """Draws the result's intervals, and fits the axis to them."""
        rows = colored(result)
        bars = [
            (row, *map(_on_log, (i.min_ms, i.median_ms, i.max_ms)), color, _tip(i, i.median_ms))
            for row, (i, color) in enumerate(rows)
        ]
        theme.fill(self._source, bars)
        plot = self.plot
        plot.y_range.update(start=len(rows) - 0.5, end=-0.5)
        plot.yaxis.ticker.ticks = list(range(len(rows)))
        titles = [units.shortened(interval.title, 20) for interval, _ in rows]
        plot.yaxis.major_label_overrides = dict(enumerate(titles))
        _fit_times(plot.x_range, plot.xaxis, (t for i, _ in rows for t in i.samples_ms))


class _Lines:
    """Times against something else, with one line for each interval."""

    def __init__(self, name: str, title: str, log: str, x_label: str) -> None:
        self.plot = _chart(name, title, log, x_axis_label=x_label)
        self._lines = _source(f"{name}-lines", "xs ys color")
        self._points = _source(f"{name}-data", "x y color tip")
        self.plot.multi_line("xs", "ys", color="color", alpha=0.7, source=self._lines)
        _dots(self.plot, self._points, "x", "y", size=5)
        _label_times(self.plot.yaxis)

    def _draw(self, lines: Sequence[tuple[str, Sequence[tuple[int, float | None, str]]]]) -> None:
        self._lines.data = {
            "xs": [[x for x, _, _ in points] for _, points in lines],
            "ys": [[_on_log(y) for _, y, _ in points] for _, points in lines],
            "color": [color for color, _ in lines],
        }
        flat = [(x, _on_log(y), color, tip) for color, points in lines for x, y, tip in points]
        theme.fill(self._points, flat)
        _fit_times(self.plot.y_range, self.plot.yaxis, (y for _, y, _, _ in flat))


class SamplesChart(_Lines):
    """A chart of every sample in the order taken, with a line for each interval."""

    def __init__(self) -> None:
        super().__init__("bench-samples", "Every sample", "y", "sample")
        self.plot.xaxis.ticker.min_interval = 1

    def show(self, result: BenchResult) -> None:
        """Draws the result's samples."""
        lines = [
            (color, [(n, ms, _tip(interval, ms)) for n, ms in enumerate(interval.samples_ms, 1)])
            for interval, color in colored(result)
        ]
        self._draw(lines)
        self.plot.x_range.update(start=0.5, end=max(1, result.conditions.samples) + 0.5)


class SweepChart(_Lines):
    """A chart of the warm median times against the input's length."""

    def __init__(self) -> None:
        super().__init__("bench-sweep", "", "xy", "length")
        self.plot.xaxis.ticker = FixedTicker(ticks=[])
        self.plot.xaxis.formatter = NumeralTickFormatter(format="0,0")

    def show(self, result: BenchResult) -> None:
        """Draws the lengths of the sweep that could be run."""
        points = [point for point in result.sweep if not point.refusal and point.length > 0]
        lines = []
        for color, intervals in (
            (_PHASE_COLORS[Phase.WARM], [point.warm for point in points]),
            (_PHASE_COLORS[Phase.WARM_GPU], [point.warm_gpu for point in points]),
            (_NUMPY_COLOR, [point.numpy for point in points]),
        ):
            line = [
                (point.length, i.median_ms, f"{_tip(i, i.median_ms)} at {point.length:,}")
                for point, i in zip(points, intervals, strict=True)
                if i
            ]
            lines.append((color, line))
        self._draw(lines)
        lengths = [point.length for point in points]
        self.plot.title.text = "Sweep: warm medians" if lengths else "Sweep: no lengths were run"
        self.plot.x_range.update(
            start=min(lengths, default=1) / 1.5, end=max(lengths, default=1) * 2.5
        )
        self.plot.xaxis.ticker.ticks = list(_thinned(lengths))


def _chart(name: str, title: str, log: str, **options: Any) -> Any:
    scales = {f"{axis}_axis_type": "log" for axis in log}
    plot = theme.chart(
        name, title=title or " ", height=_HEIGHT, sizing_mode="stretch_width", **scales, **options
    )
    plot.title.update(**theme.small_text(theme.TEXT))
    plot.min_border_right = 16
    for span in (plot.x_range, plot.y_range):
        span.update(start=1, end=10)
    return plot


def _source(name: str, columns: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns.split()}, name=name)


def _dots(plot: Any, source: ColumnDataSource, x: str, y: str, size: int) -> None:
    dots = plot.scatter(x, y, color="color", size=size, source=source)
    plot.add_tools(HoverTool(renderers=[dots], tooltips="@tip"))


def _tip(interval: Interval, time_ms: float | None) -> str:
    return f"{units.shortened(interval.title)}: {units.duration(time_ms)}"


def _on_log(time_ms: float | None) -> float:
    """Returns a time for a log axis, or NaN for 0, which the table still shows."""
    return time_ms if time_ms and time_ms > 0 else math.nan


def _label_times(axis: Any) -> None:
    """Gives an axis its labels of times.

    It labels every decade at once, because BokehJS logs a warning for each label that is replaced.
    """
    names = {-6: "ns", -3: units.MICROSECONDS, 0: "ms", 3: "s"}
    axis.ticker = FixedTicker(ticks=[])
    axis.major_label_overrides = {
        10.0 ** (base + power): f"{10**power} {unit}"
        for base, unit in names.items()
        for power in range(3)
    }


def _fit_times(span: Any, axis: Any, times_ms: Iterable[float | None]) -> None:
    shown = [time_ms for time_ms in times_ms if time_ms and time_ms > 0] or [1.0]
    low, high = math.floor(math.log10(min(shown))), math.ceil(math.log10(max(shown)))
    span.update(start=10.0**low / 1.3, end=10.0**high * 1.3)
    axis.ticker.ticks = [10.0**power for power in _thinned(range(low, high + 1))]


def _thinned(values: Sequence[int]) -> Sequence[int]:
    return values[:: max(1, math.ceil(len(values) / _MAX_TICKS))]
