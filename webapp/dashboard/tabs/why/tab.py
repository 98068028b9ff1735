"""Lays the Why tab out: what limits the frame, and then the findings."""

from pyengine.measurements.origin import origin_of
from pyengine.measurements.why import wording as why
from pyengine.measurements.why.saved import WHY, WhyResult
from pyengine.present import units
from pyengine.present.conditions import replay_notes
from pyengine.present.html import markup, remarks
from pyengine.present.model import Section
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.results import Decoded, latest
from webapp.dashboard.tabs.why.overdraw import OverdrawMap
from webapp.dashboard.tabs.why.request import why_options

_NOTHING_YET = "Find out why freezes one frame, and times changed copies of its costly passes."


class WhyTab:
    """Starts a `why` measurement, and shows its findings."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._found = Decoded(WHY, WhyResult, "findings")
        self._about = _NOTHING_YET
        self._start = button("Find out why", self._measure, color="primary")
        self._caption = theme.html_pane("caption", margin=(4, 0))
        self._findings = theme.html_pane("passes findings", sizing_mode="stretch_both")
        self._overdraw = OverdrawMap()
        views = theme.split(self._findings, self._overdraw.panel)
        self.panel = theme.tab(theme.bar(self._start), self._caption, views)

    def refresh(self) -> None:
        """Shows the latest result, and says why a new one cannot start, if it cannot."""
        recorder, refusal = self._state.shown.recorder, self._state.replay_refusal
        if self._found.follow(recorder.measurements):
            self._show(self._found.result)
        update(self._start, disabled=bool(refusal))
        why_not = f" <em>{units.escaped(refusal)}</em>" if refusal else ""
        update(self._caption, object=self._about + why_not)

    def _show(self, result: WhyResult | None) -> None:
        self._about, sections = (
            units.escaped(self._found.complaint) or _NOTHING_YET,
            list[Section](),
        )
        if result:
            recorder = self._state.shown.recorder
            live = origin_of(latest(recorder.measurements, [WHY])[0], recorder).limit
            _, *sections = why.saved(result, live)
            self._about = remarks(replay_notes(result.quality))
        update(self._findings, object=markup(sections))
        self._overdraw.show(
            next((f for f in result.findings if f.layers), None) if result else None
        )

    def _measure(self) -> None:
        self._state.replay(WHY, why_options(self._state.shown))
