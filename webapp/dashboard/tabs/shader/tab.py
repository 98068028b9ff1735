"""Starts `lines`, `try` and `tune`, and shows the latest result of each in the capture in view."""

from typing import Any

import panel as pn

from pyengine.measurements.edit.options import TryOptions
from pyengine.measurements.edit.saved import TRY, TryResult
from pyengine.measurements.lines.listing import listing
from pyengine.measurements.lines.options import LinesOptions
from pyengine.measurements.lines.saved import LINES, MAX_CODE_BYTES, LinesResult, Stage
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.picture import PictureChart
from webapp.dashboard.shell.view import button, on_enter, update
from webapp.dashboard.state import age
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.destination import TUNING, Destination
from webapp.dashboard.state.results import Decoded, latest
from webapp.dashboard.tabs.shader import captions
from webapp.dashboard.tabs.shader.trials import Trials
from webapp.dashboard.tabs.shader.tuning import Tuning

_COSTLIEST = "costliest"
_STAGES = {_COSTLIEST: "", **{stage.value: stage.value for stage in Stage}}


class ShaderTab:
    """A shader's listing, beside an editor in which a change can be timed."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._lines = Decoded(LINES, LinesResult, "listing")
        self._tried = Decoded(TRY, TryResult, "trial")
        self._trials = Trials(state)
        #: What the editor was last filled with.
        self._code = ""
        #: The editor's text at the latest trial made here, and that trial's frame.
        self._tried_with: tuple[str, int | None] = "", None
        #: By a shader's own code, the user's edit of it.
        self._edits: dict[str, str] = {}
        inline: dict[str, Any] = {"css_classes": ["inline"]}
        named: dict[str, Any] = {"placeholder": _COSTLIEST, "width": 190, **inline}
        self._pass = pn.widgets.TextInput(label="Pass", **named)
        self._draw = pn.widgets.TextInput(label="Draw", **named)
        self._stage = pn.widgets.Select(label="Stage", options=_STAGES, width=140, **inline)
        self._time = button("Time lines", self._start_lines, color="primary")
        self._try = button("Try", self._start_try, color="primary", min_width=56)
        self._caption = theme.html_pane("caption", margin=(6, 0))
        self._note = theme.html_pane("caption", margin=(4, 0, 0, 0))
        self._listing = theme.html_pane("listing", sizing_mode="stretch_both")
        self._outcome = theme.html_pane("caption trials", margin=(4, 4))
        self._editor = pn.widgets.TextAreaInput(
            label="Edited shader",
            max_length=MAX_CODE_BYTES,
            sizing_mode="stretch_both",
            css_classes=["editor"],
            margin=(0, 4, 4, 4),
        )
        # `value` alone would miss what is typed just before the tab is closed.
        for typed in ("value", "value_input"):
            self._editor.param.watch(lambda event: self._note_edit(event.new or ""), typed)
        on_enter(self._start_lines, self._pass, self._draw)
        self._difference = PictureChart("difference-chart", "difference", lambda *_: None)
        self._picture = pn.Column(
            theme.chart_pane(self._difference.plot),
            sizing_mode="stretch_width",
            height=150,
            visible=False,
        )
        fill: dict[str, Any] = {"sizing_mode": "stretch_both"}
        self._side = pn.Column(
            self._editor,
            theme.bar(self._try, button("Revert", self._revert)),
            self._outcome,
            self._picture,
            css_classes=["trial"],
            **fill,
        )
        self._views = theme.split(self._listing, self._side)
        self._tuning = tuning = Tuning(state)
        self._controls = theme.bar(self._time, self._pass, self._draw, self._stage)
        self.panel = theme.tab(
            self._controls, tuning.controls, self._caption, tuning.result, self._views, self._note
        )

    def refresh(self) -> None:
        """Shows the latest listing and trial, and keeps the user's edit of each shader."""
        measurements = latest(self._state.shown.recorder.measurements, (LINES, TRY))
        refusal = self._state.replay_refusal
        new_lines = self._lines.follow(measurements)
        result = self._lines.result
        if new_lines and result:
            update(self._listing, object=listing(result))
            if result.code != self._code:
                self._code = result.code
                self._editor.value = self._edits.get(result.code, result.code)
        self._tried.follow(measurements)
        tried = self._tried.result
        doubts = filter(None, (self._lines.complaint, self._tried.complaint, refusal))
        tuned = self._tuning.refresh()
        caption = captions.caption(result, tried, " ".join(doubts))
        update(self._caption, object=caption, visible=not tuned)
        update(self._note, object=captions.note(result), visible=not tuned)
        trials = self._trials.of(result.shader) if result else []
        tried = trials[0].result if trials else None
        self._show_difference(tried)
        code, frame = self._tried_with
        edited = bool(tried and tried.frame == frame and code != self._edits.get(self._code))
        update(self._outcome, object=captions.outcome(trials, edited_since=edited))
        update(self._views, visible=bool(result) and not tuned)
        update(self._time, disabled=bool(refusal))
        update(self._try, disabled=bool(refusal))

    def open_at(self, destination: Destination) -> None:
        """Times the lines of an object's shader, unless they are on show, or tunes a kernel."""
        if destination.aspect == TUNING:
            self._tuning.tune(destination.draw)
            return
        self._pass.value, self._draw.value = destination.pass_name or "", destination.draw or ""
        self._stage.value = destination.aspect or ""
        shown = self._lines.result
        is_shown = (
            shown
            and self._views.visible
            and shown.pass_name == destination.pass_name
            and destination.draw in (shown.identity.choice, shown.draw)
            and destination.aspect in (None, *(line.stage for line in shown.lines))
        )
        if not is_shown or age.of_results(self._state, [LINES]):
            self._start_lines()

    def _show_difference(self, tried: TryResult | None) -> None:
        picture = captions.difference(tried) if tried else None
        update(self._picture, visible=bool(picture))
        if picture:
            self._difference.show_picture(picture, (picture.width, picture.height))

    def _note_edit(self, text: str) -> None:
        self._edits[self._code] = text
        self._state.unsaved.edit = any(code != edit for code, edit in self._edits.items())
        self._state.changed()

    def _revert(self) -> None:
        self._editor.value = self._code
        self._state.source.forget_failure_of(TRY)

    def _start_lines(self) -> None:
        names = ((field.value or "").strip() or None for field in (self._pass, self._draw))
        stage = Stage(self._stage.value) if self._stage.value else None
        self._state.replay(LINES, LinesOptions(next(names), next(names), stage))

    def _start_try(self) -> None:
        code = self._editor.value or ""

        def done(result: Any) -> None:
            self._tried_with = code, result["frame"]

        if self._lines.result:
            self._state.replay(TRY, TryOptions(self._lines.result.shader, code), done)
