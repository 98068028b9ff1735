"""Lays the Compare tab out."""

import time

import panel as pn

from pyengine.analysis.recorder import Recorder
from pyengine.compare.captures import Incomparable, compare_recordings
from pyengine.frames.validity import CheckedFrame
from pyengine.present import comparison as present
from pyengine.present import html
from pyengine.present.conditions import what_ran
from pyengine.present.units import escaped
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state import age, captures
from webapp.dashboard.state.actions import chooser
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.tabs.compare.baseline import current_side, doubt_about, from_text, to_text
from webapp.dashboard.tabs.compare.speed import SpeedWatch

_EVERY_S = 1.0
_PIN_AGAIN = (
    "The GPU has likely changed its speed since the baseline. Once it is steady, pin the baseline "
    "again."
)
_HOW = (
    "<p>Pin the current frames, then change a control or reload the page, and each pass's change "
    "shows here. To compare two captures, open one as the baseline and the other with Open.</p>"
)


class CompareTab:
    """Holds the baseline, and shows how each pass has changed since."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._baseline = from_text(state.stored_baseline)
        #: The live frames up to this one are the baseline's, and cannot be on both sides.
        self._pinned_at: CheckedFrame | None = None
        self._speed = SpeedWatch(state, pinned=False)
        self._drawn: tuple[object, ...] = ()
        self._summary: object = None
        self._drawn_at = 0.0
        self._pin = button("Pin as baseline", self._pin_current, color="primary")
        opener = theme.html_pane("chooser", chooser("Open baseline", "baseline"), sizing_mode=None)
        state.actions["baseline"] = self._open
        self._clear = button("Clear", lambda: self._use(None))
        self._force = pn.widgets.Checkbox(label="Compare anyway")
        self._force.param.watch(lambda _: state.changed(), "value")
        self._sides = theme.html_pane("caption", margin=(8, 0))
        self._table = theme.html_pane("changes", sizing_mode="stretch_both")
        self.panel = theme.tab(
            theme.bar(self._pin, opener, self._clear, self._force),
            self._sides,
            self._table,
        )

    def _pin_current(self) -> None:
        state = self._state
        self._use(current_side(state))
        self._pinned_at = (
            state.shown.frames[-1] if state.shown.frames and not state.shown.opened else None
        )
        self._speed = SpeedWatch(state, pinned=self._pinned_at is not None)

    def _open(self, files: captures.Files) -> None:
        if found := captures.read(self._state, files):
            self._use(found[0])

    def _use(self, baseline: Recorder | None) -> None:
        self._baseline, self._pinned_at = baseline, None
        self._speed = SpeedWatch(self._state, pinned=False)
        text = to_text(baseline)
        if baseline and not text:
            self._state.page.say("This baseline is too long to last through a reload.")
        self._state.page.store_baseline(text)
        self._state.changed()

    def refresh(self) -> None:
        """Compares again: at once after a new choice, and at most once a second for new frames."""
        state = self._state
        update(self._pin, disabled=not state.shown.summary.frames)
        update(self._clear, disabled=self._baseline is None)
        older = age.of_statistics(state)
        wanted = (
            self._baseline,
            state.shown.recorder,
            self._force.value,
            state.source.paused,
            older,
        )
        if wanted == self._drawn and (
            self._summary is state.shown.summary or time.monotonic() - self._drawn_at < _EVERY_S
        ):
            return
        self._drawn, self._summary, self._drawn_at = wanted, state.shown.summary, time.monotonic()
        self._draw(older)

    def _draw(self, older: str) -> None:
        state, baseline = self._state, self._baseline
        current = current_side(state, self._pinned_at)
        markup, can_force = _HOW, self._force.value
        if baseline and current and current is not baseline:
            try:
                moved = self._speed.has_changed(baseline, current)
                comparison = compare_recordings(
                    baseline, current, force=self._force.value, speed_changed=moved
                )
                doubt = _PIN_AGAIN if moved else doubt_about(baseline, current, comparison)
                doubt = escaped(doubt, 1000)
                markup = doubt and f'<div class="problem">{doubt}</div>'
                markup += html.markup([present.pictured(comparison)], state.shown.colors)
            except Incomparable as refusal:
                markup = f'<div class="problem">{escaped(str(refusal), 1000)}</div>'
                can_force = refusal.can_force
        elif baseline:
            markup = "<p>Waiting for something to compare: timed frames, or another capture.</p>"
        sides = f"Baseline (A): {_describe(baseline)}<br>Now (B): {_describe(current)}"
        if older and current:
            sides += f". <em>{escaped(older)}</em>"
        update(self._sides, object=sides)
        update(self._table, object=markup)
        update(self._force, visible=can_force)


def _describe(side: Recorder | None) -> str:
    if side is None:
        return "none"
    name = escaped(what_ran(side.conditions) or "a capture", 160)
    return f"<b>{name}</b>, {side.frame_count:,} frames"
