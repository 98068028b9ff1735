"""Lays the Compare tab out."""

import time

import panel as pn

from pyengine.analysis.recorder import Recorder
from pyengine.compare.captures import Incomparable, compare_recordings
from pyengine.frames.validity import CheckedFrame
from webapp.dashboard.bars.opener import CaptureOpener
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.tabs.compare.baseline import current_run, from_text, to_text
from webapp.present import comparison as present
from webapp.present import html
from webapp.present.conditions import what_ran
from webapp.present.units import escaped

_EVERY_S = 1.0
_HOW = (
    "<p>Pin the current run, then change a control or reload the page, and each pass's change "
    "shows here. To compare two captures, open one as the baseline and the other with Open.</p>"
)


class CompareTab:
    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._baseline = from_text(state.stored_baseline)
        #: The live frames up to this one are the baseline's, and cannot be on both sides.
        self._pinned_at: CheckedFrame | None = None
        self._drawn: tuple[object, ...] = ()
        self._summary: object = None
        self._drawn_at = 0.0
        self._pin = button("Pin as baseline", self._pin_current, color="primary")
        self._opener = CaptureOpener(state, "Open baseline", lambda run, _: self._use(run), 110)
        self._clear = button("Clear", lambda: self._use(None))
        self._force = pn.widgets.Checkbox(label="Compare anyway")
        self._force.param.watch(lambda _: state.changed(), "value")
        self._sides = theme.html_pane("caption", margin=(8, 0))
        self._table = theme.html_pane("changes", sizing_mode="stretch_both")
        self.panel = theme.tab(
            pn.Row(self._pin, self._opener.widget, self._clear, self._force, css_classes=["bar"]),
            self._sides,
            self._table,
        )

    def _pin_current(self) -> None:
        state = self._state
        self._use(current_run(state))
        self._pinned_at = (
            state.shown.frames[-1] if state.shown.frames and not state.shown.opened else None
        )

    def _use(self, baseline: Recorder | None) -> None:
        self._baseline, self._pinned_at = baseline, None
        self._state.store_baseline(to_text(baseline))

    def refresh(self) -> None:
        state = self._state
        self._opener.refresh()
        update(self._pin, disabled=not state.shown.summary.frames)
        update(self._clear, disabled=self._baseline is None)
        wanted = (self._baseline, state.shown.recorder, self._force.value, state.source.paused)
        if wanted == self._drawn and (
            self._summary is state.shown.summary or time.monotonic() - self._drawn_at < _EVERY_S
        ):
            return
        self._drawn, self._summary, self._drawn_at = wanted, state.shown.summary, time.monotonic()
        self._draw()

    def _draw(self) -> None:
        state, baseline = self._state, self._baseline
        current = current_run(state, self._pinned_at)
        markup, can_force = _HOW, self._force.value
        if baseline and current and current is not baseline:
            try:
                comparison = compare_recordings(baseline, current, force=self._force.value)
                markup = html.markup([present.pictured(comparison)], state.shown.colors)
            except Incomparable as refusal:
                markup = f'<div class="problem">{escaped(str(refusal), 1000)}</div>'
                can_force = refusal.can_force
        elif baseline:
            markup = "<p>Waiting for something to compare: timed frames, or another capture.</p>"
        sides = f"Baseline (A): {_describe(baseline)}<br>Now (B): {_describe(current)}"
        update(self._sides, object=sides)
        update(self._table, object=markup)
        update(self._force, visible=can_force)


def _describe(run: Recorder | None) -> str:
    if run is None:
        return "none"
    return f"<b>{escaped(what_ran(run.conditions), 160)}</b>, {run.frame_count:,} frames"
