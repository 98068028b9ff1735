"""Lays the Why tab out: what limits the frame, and then the findings."""

from typing import Any

import panel as pn

from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.why import WHY, WhyOptions, WhyResult
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.tabs.why.overdraw import OverdrawMap
from webapp.present import units, why
from webapp.present.conditions import replay_notes
from webapp.present.html import markup, remarks

_NOTHING_YET = "Find out why freezes one frame, and times changed copies of its costly passes."


class WhyTab:
    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._data: Any = None
        self._about = _NOTHING_YET
        self._start = button("Find out why", self._measure, color="primary")
        self._caption = theme.html_pane("caption", margin=(4, 0))
        self._findings = theme.html_pane("passes findings", sizing_mode="stretch_both")
        self._overdraw = OverdrawMap()
        views = pn.Row(self._findings, self._overdraw.panel, sizing_mode="stretch_both")
        self.panel = theme.tab(theme.bar(self._start), self._caption, views)

    def refresh(self) -> None:
        recorder, refusal = self._state.shown.recorder, self._state.replay_refusal
        data = next((m.data for m in reversed(recorder.measurements) if m.kind == WHY), None)
        if data is not self._data:
            self._load(data)
        update(self._start, disabled=bool(refusal))
        why_not = f" <em>{units.escaped(refusal)}</em>" if refusal else ""
        update(self._caption, object=self._about + why_not)

    def _load(self, data: Any) -> None:
        self._data, self._about, sections = data, _NOTHING_YET, []
        try:
            result = None if data is None else codec.decode(WhyResult, data, WHY)
        except codec.DecodeError as error:
            result = None
            self._about = units.escaped(f"The findings in this capture cannot be read: {error}.")
        if result:
            recorder = self._state.shown.recorder
            sections += [why.first(recorder, result)] if recorder.frame_count else []
            sections += why.savings(result)
            self._about = remarks(replay_notes(result.quality))
        update(self._findings, object=markup(sections))
        self._overdraw.show(
            next((f for f in result.findings if f.layers), None) if result else None
        )

    def _measure(self) -> None:
        def done(result: Any) -> None:
            self._state.add_measurement(Measurement(WHY, result["frame"], result))

        self._state.source.jobs.start(WHY, WhyOptions(), done, self._state.shown.stream_id)
