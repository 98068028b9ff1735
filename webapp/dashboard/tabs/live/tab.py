"""Lays the Live tab out."""

import panel as pn

from pyengine.analysis.summary import Summary
from pyengine.capture.file import SUFFIX
from pyengine.protocol import TimingState
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import update
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.tabs.live.figures import figures_markup
from webapp.dashboard.tabs.live.stack import StackChart
from webapp.dashboard.tabs.live.table import table_markup, types_markup
from webapp.present import answer
from webapp.present import runs as run_words
from webapp.present.passes import has_families
from webapp.present.units import escaped

_BUDGETS_MS = {f"{rate} fps": 1000 / rate for rate in (30, 60, 72, 90, 120, 144, 240)}


class LiveTab:
    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._drawn: tuple[Summary, float, bool] | None = None
        self._figures = theme.html_pane("figures")
        self._caption = theme.html_pane("caption", align="center")
        self._budget = pn.widgets.Select(
            label="Budget",
            options=_BUDGETS_MS,
            value=_BUDGETS_MS["60 fps"],
            width=140,
            margin=(2, 0),
            css_classes=["inline"],
        )
        self._budget.param.watch(lambda _: state.changed(), "value")
        self._unfold = pn.widgets.Checkbox(label="Unfold families", align="center", width=130)
        self._unfold.param.watch(lambda _: state.changed(), "value")
        self._chart = StackChart(self._open)
        self._types = theme.html_pane("types")
        self._table = theme.html_pane("passes", sizing_mode="stretch_both")
        self.panel = theme.tab(
            self._figures,
            pn.Row(self._caption, self._unfold, self._budget, sizing_mode="stretch_width"),
            pn.pane.Bokeh(self._chart.plot, sizing_mode="stretch_both", css_classes=["chart"]),
            self._types,
            self._table,
        )

    def refresh(self) -> None:
        state = self._state
        runs, budget_ms, unfold = state.shown.runs, self._budget.value, self._unfold.value
        summary = runs.main.summary if runs else state.shown.summary
        update(self._figures, object=figures_markup(state))
        update(self._caption, object=escaped(self._describe(summary), 400) + self._next_step())
        if self._drawn and self._drawn[0] is summary and self._drawn[1:] == (budget_ms, unfold):
            return
        self._drawn = (summary, budget_ms, unfold)
        update(self._unfold, visible=has_families(summary.headline))
        self._chart.draw(summary, state.shown.colors, budget_ms, live=not state.shown.opened)
        update(self._types, object=types_markup(summary.headline))
        update(
            self._table, object=table_markup(summary.headline, state.shown.colors, unfold=unfold)
        )

    def _open(self, number: int) -> None:
        shown = self._state.shown
        if runs := shown.runs:
            run = min(runs.main.runs, key=lambda run: abs(run.number - number))
            first = next(submit for submit in run.submits if submit.does_work)
            if first.stream not in shown.lineage:
                shown.chosen_stream = first.stream.info.id
            number = first.frame.raw.number
        shown.inspect(number)

    def _next_step(self) -> str:
        """A capture cannot be replayed here, so it takes a command."""
        shown = self._state.shown
        if not shown.opened:
            return ""
        file = shown.opened_name if shown.opened_name.endswith(SUFFIX) else "FILE"
        step = answer.next_step(shown.summary, shown.runs, shown.opened.conditions, file)
        return step and f"<br>{escaped(step, 1000)}"

    def _describe(self, summary: Summary) -> str:
        state = self._state
        timing = state.source.status.timing if state.source.status else None
        if not summary.frames:
            return {
                TimingState.OFF: "Timing is off. Switch on GPU timing to see each pass.",
                TimingState.LOADING: "Loading the timing package.",
                TimingState.ON: "Waiting for the first timed frame.",
            }.get(timing or TimingState.UNSUPPORTED, "No GPU times to show.")
        if runs := state.shown.runs:
            whole = state.shown.opened or state.shown.frames[0].raw.number == 0
            return f"Click a run to open its first submit. {run_words.scope(runs, bool(whole))}"
        level = summary.headline
        scope = summary.headline_note or (
            f"Statistics cover frames {level.first_frame:,} to {level.last_frame:,}."
        )
        if level.lone:
            scope += " Each frame is one submit."
        if startup := answer.startup(summary):
            scope += f" Start-up: {startup}."
        if not state.shown.opened and not state.source.timing_on:
            return f"Timing is off, and this is the history. {scope}"
        return f"Click a frame to open it. {scope}"
