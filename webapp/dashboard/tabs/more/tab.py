"""Lays the More tab out: a choice of measurement above, and its latest result below."""

import panel as pn

from pyengine.capture.contents import Measurement
from pyengine.measurements.registry import named
from pyengine.present.units import escaped
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import Bound, button, update
from webapp.dashboard.state import age
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.results import latest
from webapp.dashboard.state.tabs import without_own_tab
from webapp.dashboard.tabs.more import choice


class MoreTab:
    """Runs a registered measurement with its default options, and shows its latest result."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        names = self._names()
        self._entry = named(names[0])
        self._on_show: list[Measurement] = []
        select = pn.widgets.Select(label="Measurement", options=names, css_classes=["inline"])
        self._choice = Bound(select, self._choose)
        self._start = button("Measure", lambda: choice.start(state, self._entry), color="primary")
        self._caption = theme.html_pane("caption", margin=(4, 0))
        self._result = theme.html_pane("passes findings", sizing_mode="stretch_both")
        self.panel = theme.tab(theme.bar(self._start, select), self._caption, self._result)

    def refresh(self) -> None:
        """Shows the chosen measurement's latest result, and whether it can be run now."""
        state, names = self._state, self._names()
        entry = self._entry = self._entry if self._entry.name in names else named(names[0])
        self._choice.show(entry.name, options=names)
        found = latest(state.shown.recorder.measurements, [entry.name])
        if list(map(id, found)) != list(map(id, self._on_show)):
            self._on_show = found
            update(self._result, object=choice.latest_result(state, entry))
        refusal = choice.refusal(state, entry)
        doubts = filter(None, (refusal, age.of_results(state, [entry.name])))
        remarks = "".join(f" <em>{escaped(text)}</em>" for text in doubts)
        update(self._start, disabled=bool(refusal))
        update(self._caption, object=escaped(entry.summary) + remarks)

    def _names(self) -> list[str]:
        return without_own_tab({each.kind for each in self._state.shown.recorder.measurements})

    def _choose(self, name: str) -> None:
        self._entry = named(name)
        self._state.changed()
