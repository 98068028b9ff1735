"""Lays the Live tab out."""

from typing import TYPE_CHECKING

import panel as pn

from pyengine.analysis.summary import Summary
from pyengine.present.passes import has_families, row_names
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import update
from webapp.dashboard.state import age
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.tabs.live import captions
from webapp.dashboard.tabs.live.columns import DEFAULT_FPS
from webapp.dashboard.tabs.live.figures import figures_markup
from webapp.dashboard.tabs.live.stack import StackChart
from webapp.dashboard.tabs.live.table import legend_markup, table_markup

if TYPE_CHECKING:
    from webapp.dashboard.tabs.live.alerts import Alerts

_BUDGETS_MS = {f"{rate} fps": 1000 / rate for rate in (30, 60, 72, 90, 120, 144, 240)}


class LiveTab:
    """The cards, the chart and the table of passes, or first steps while there are no frames."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._drawn: tuple[Summary, float, bool] | None = None
        self._figures = theme.html_pane("figures")
        self._alerts: Alerts | None = None
        self._alert_lines = theme.html_pane("alerts")
        self._caption = theme.html_pane("caption", align="center")
        self._budget = pn.widgets.Select(
            label="Budget",
            options=_BUDGETS_MS,
            value=1000 / DEFAULT_FPS,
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
        self._welcome = theme.html_pane("welcome", visible=False)
        self._parts = (
            self._alert_lines,
            theme.bar(self._caption, self._unfold, self._budget),
            theme.chart_pane(self._chart.plot),
            self._types,
            self._table,
        )
        self.panel = theme.tab(self._figures, self._welcome, *self._parts)

    def refresh(self) -> None:
        """Updates the cards and captions, and redraws the chart for new frames or options."""
        state, shown = self._state, self._state.shown
        runs, budget_ms, unfold = shown.runs, self._budget.value, self._unfold.value
        summary = runs.main.summary if runs else shown.summary
        welcome = captions.welcome(state)
        update(self._welcome, object=welcome, visible=bool(welcome))
        for part in self._parts:
            update(part, visible=not welcome)
        theme.mark_older(self.panel, bool(age.of_statistics(state)))
        update(self._figures, object=figures_markup(state))
        update(self._alert_lines, object=self._alerts_markup())
        update(self._caption, object=captions.caption(state, summary))
        if self._drawn and self._drawn[0] is summary and self._drawn[1:] == (budget_ms, unfold):
            return
        self._drawn = (summary, budget_ms, unfold)
        level, charted = summary.headline, summary if runs else shown.whole_summary
        update(self._unfold, visible=has_families(level))
        marks = [] if runs else age.marks(state)
        in_rows = {} if unfold else row_names(level)
        self._chart.draw(charted, in_rows, marks, shown.colors, budget_ms, live=not shown.opened)
        found = runs.main.hitches if runs else [h for s in shown.lineage for h in s.hitches]
        self._chart.mark_hitches(found)
        in_scale = budget_ms <= self._chart.plot.y_range.end
        update(self._types, object=legend_markup(level, budget_ms, in_scale=in_scale))
        update(self._table, object=table_markup(level, shown.colors, unfold=unfold))

    def _alerts_markup(self) -> str:
        if self._alerts is None and self._state.past_first_chart:
            # Here, so that the first chart need not wait for it.
            from webapp.dashboard.tabs.live.alerts import Alerts

            self._alerts = Alerts()
        return self._alerts.markup(self._state.shown) if self._alerts else ""

    def _open(self, number: int) -> None:
        shown = self._state.shown
        if runs := shown.runs:
            run = min(runs.main.runs, key=lambda run: abs(run.number - number))
            first = next(submit for submit in run.submits if submit.does_work)
            if first.stream not in shown.lineage:
                shown.chosen_stream = first.stream.info.id
            number = first.frame.raw.number
        shown.inspect(number)
