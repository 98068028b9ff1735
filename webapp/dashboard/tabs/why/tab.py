"""Lays the Why tab out: what limits the frame, and then the ranked problems."""

import math
import time

from pyengine.measurements.origin import saved_checkup
from pyengine.measurements.why.checkup import checkup_of
from pyengine.measurements.why.saved import WHY, WhyResult
from pyengine.present import units
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.results import Decoded, latest
from webapp.dashboard.tabs.why.answer import answer_markup
from webapp.dashboard.tabs.why.overdraw import OverdrawMap
from webapp.dashboard.tabs.why.request import start

_NOT_ASKED = "It finds what the frames alone do not show: costly functions, objects and shaders."
#: A list that changed with every redraw could be neither read nor clicked.
_FOLLOW_S = 5.0


class WhyTab:
    """Starts a `why` measurement and shows its problems, or until then those of the frames."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._found = Decoded(WHY, WhyResult, "findings")
        self._drawn: object = None
        self._drawn_at = -math.inf
        self._start = button("Find out why", lambda: start(state), color="primary")
        self._caption = theme.html_pane("caption", align="center")
        self._findings = theme.html_pane("passes findings", sizing_mode="stretch_both")
        self._overdraw = OverdrawMap()
        views = theme.split(self._findings, self._overdraw.panel)
        self.panel = theme.tab(theme.bar(self._start, self._caption), views)

    def refresh(self) -> None:
        """Shows the latest result, and says why a new one cannot start, if it cannot."""
        shown, refusal = self._state.shown, self._state.replay_refusal
        is_new = self._found.follow(shown.recorder.measurements)
        result = self._found.result
        drawn = shown.recorder, shown.recorder.frame_count > 0
        is_due = not (result or shown.opened) and time.monotonic() > self._drawn_at + _FOLLOW_S
        if is_new or is_due or drawn != self._drawn:
            self._drawn, self._drawn_at = drawn, time.monotonic()
            self._show(result)
        update(self._start, disabled=bool(refusal))
        doubt = units.escaped(" ".join(filter(None, (self._found.complaint, refusal))))
        update(self._caption, object=f"<em>{doubt}</em>" if doubt else "" if result else _NOT_ASKED)

    def _show(self, result: WhyResult | None) -> None:
        recorder, text = self._state.shown.recorder, ""
        if result:
            (saved,) = latest(recorder.measurements, [WHY])
            text = answer_markup(self._state, saved_checkup(saved, result, recorder))
        elif recorder.frame_count:
            text = answer_markup(self._state, checkup_of(recorder))
        update(self._findings, object=text)
        self._overdraw.show(
            next((f for f in result.findings if f.layers), None) if result else None
        )
