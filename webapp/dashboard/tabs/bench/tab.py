"""Starts a benchmark, and shows the latest result of the capture in view."""

from typing import Any

import panel as pn

from pyengine.capture.bench import BENCH, BenchResult
from pyengine.capture.contents import Measurement
from pyengine.present import bench
from pyengine.present.html import markup
from pyengine.present.model import Section
from pyengine.present.units import escaped
from pyengine.protocol import Capability
from webapp.dashboard.shell import theme
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.results import Decoded
from webapp.dashboard.tabs.bench.charts import IntervalsChart, SamplesChart, SweepChart, colored
from webapp.dashboard.tabs.bench.form import Form

_INTRODUCTION = (
    "Times a kernel's compilation, upload, runs and readback, each on its own, and checks its "
    "output against NumPy. The scene holds still meanwhile. For your own kernel, choose its .py "
    "and .wgsl files together; docs/python/bench.md has an example."
)


class BenchTab:
    """The benchmark's form, above its verdict, charts and tables."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._found = Decoded(BENCH, BenchResult, "benchmark")
        self._form = Form(state, self._run)
        self._verdict = theme.html_pane("caption", _INTRODUCTION, margin=(4, 4))
        self._charts = (IntervalsChart(), SamplesChart(), SweepChart())
        self._chart_row = pn.Row(
            *[pn.pane.Bokeh(chart.plot, margin=0) for chart in self._charts],
            sizing_mode="stretch_width",
            visible=False,
            css_classes=["split"],
        )
        self._report = theme.html_pane("bench-report", sizing_mode="stretch_both")
        self.panel = theme.tab(self._form.panel, self._verdict, self._chart_row, self._report)

    def refresh(self) -> None:
        """Updates the form, and shows the latest result if that has changed."""
        self._form.refresh(self._refusal())
        if self._found.follow(self._state.shown.recorder.measurements):
            self._show(self._found.result)

    def _refusal(self) -> str | None:
        state = self._state
        if not state.source.can(Capability.BENCH):
            return "The benchmark needs GPU Lens's own engine. Run `gpulens bench` instead."
        if state.shown.opened:
            return "Go back to live to run a benchmark."
        if state.source.status is None or state.source.ended:
            return "The benchmark needs a GPU, and the engine has not opened one."
        return "A measurement is running." if state.source.jobs.running else None

    def _run(self) -> None:
        if refusal := self._refusal():
            self._state.page.say(refusal)
            return
        try:
            options = self._form.options()
        except ValueError as error:
            self._state.source.complain(str(error))
            return
        self._state.source.jobs.start(BENCH, options, self._done)

    def _done(self, result: Any) -> None:
        self._state.add_measurement(Measurement(BENCH, None, result))

    def _show(self, result: BenchResult | None) -> None:
        without = escaped(self._found.complaint) or _INTRODUCTION
        self._verdict.object = _verdict(result) if result else without
        self._report.object = _details(result) if result else ""
        if result and result.verified:
            for chart in self._charts:
                chart.show(result)
        self._chart_row.visible = bool(result and result.verified)


def _verdict(result: BenchResult) -> str:
    conditions = result.conditions
    title = f"<b>{escaped(conditions.case)}, length {conditions.length:,}.</b> "
    line = escaped(bench.verdict(result), 1000)
    if not result.verified:
        return f'{title}<em role="alert">{line}</em>'
    return title + line + (" <em>Software adapter.</em>" if conditions.software else "")


def _details(result: BenchResult) -> str:
    colors = {interval.title: color for interval, color in colored(result)}
    conditions = Section("Conditions", [bench.conditions(result)])
    return markup([*bench.figures(result), conditions], colors.__getitem__)
