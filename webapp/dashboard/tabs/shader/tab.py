"""Starts `lines` and `try`, and shows the latest result of each in the capture in view."""

from typing import Any, Generic, TypeVar

import panel as pn

from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.lines import (
    LINES,
    MAX_CODE_BYTES,
    TRY,
    LinesOptions,
    LinesResult,
    Stage,
    TryOptions,
    TryResult,
)
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.picture import PictureChart
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state.dashboard import DashboardState
from webapp.present import lines
from webapp.present.conditions import replay_notes
from webapp.present.html import remarks
from webapp.present.listing import listing
from webapp.present.model import Line, Tone
from webapp.present.units import escaped

Result = TypeVar("Result")

_COSTLIEST = "costliest"
_STAGES = {_COSTLIEST: "", **{stage.value: stage.value for stage in Stage}}
_INTRODUCTION = "Time lines freezes the frame, and times each statement of its costliest shader."
_NOT_TRIED = "Edit the shader. Try runs it against the original, and changes nothing in the page."


class _Latest(Generic[Result]):
    def __init__(self, kind: str, result_type: type[Result]) -> None:
        self._kind, self._type = kind, result_type
        self._measurement: Measurement | None = None
        self.result: Result | None = None
        self.complaint = ""

    def changed(self, measurements: list[Measurement]) -> bool:
        found = next((m for m in reversed(measurements) if m.kind == self._kind), None)
        if found is self._measurement:
            return False
        self._measurement, self.result, self.complaint = found, None, ""
        try:
            self.result = codec.decode(self._type, found.data, self._kind) if found else None
        except codec.DecodeError as error:
            self.complaint = f"This capture's result cannot be read: {error}."
        return True


class ShaderTab:
    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._lines, self._tried = _Latest(LINES, LinesResult), _Latest(TRY, TryResult)
        #: What the editor was last filled with.
        self._code = ""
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
        self._outcome = theme.html_pane("caption", margin=(4, 4))
        self._editor = pn.widgets.TextAreaInput(
            label="Edited shader",
            max_length=MAX_CODE_BYTES,
            sizing_mode="stretch_both",
            css_classes=["editor"],
            margin=(0, 4, 4, 4),
        )
        self._difference = PictureChart("difference-chart", "difference", lambda *_: None)
        self._picture = pn.pane.Bokeh(
            self._difference.plot, sizing_mode="stretch_width", height=150, margin=0, visible=False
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
        self._views = pn.Row(self._listing, self._side, css_classes=["chart"], **fill)
        self._controls = theme.bar(self._time, self._pass, self._draw, self._stage)
        self.panel = theme.tab(self._controls, self._caption, self._views, self._note)

    def refresh(self) -> None:
        measurements, refusal = self._state.shown.recorder.measurements, self._state.replay_refusal
        new_lines = self._lines.changed(measurements)
        result = self._lines.result
        if new_lines and result:
            update(self._listing, object=listing(result))
            # An edit outlasts another look at the same shader.
            if result.code != self._code:
                self._code = result.code
                self._revert()
        if self._tried.changed(measurements) or new_lines:
            self._show_outcome()
        told = [Line(self._lines.complaint or _INTRODUCTION)]
        if result:
            terms = (f"{name}: {value}." for name, value in lines.subject(result).pairs)
            told = [Line(lines.headline(result), Tone.STRONG), *map(Line, terms)]
        notes = [*lines.remarks(result), *replay_notes(result.quality)] if result else []
        update(self._caption, object=remarks([*told, Line(refusal or "", Tone.DOUBT)]))
        update(self._note, object=remarks(notes))
        update(self._views, visible=bool(result))
        update(self._time, disabled=bool(refusal))
        update(self._try, disabled=bool(refusal))

    def _show_outcome(self) -> None:
        tried, listed = self._tried.result, self._lines.result
        if not (tried and listed and tried.shader == listed.shader):
            tried = None
        picture = tried.picture if tried and tried.outputs and tried.outputs[0].changed else None
        told = escaped(self._tried.complaint or _NOT_TRIED)
        if tried:
            key = [Line(lines.picture_key(tried))] if picture else []
            told = remarks(
                [Line(lines.verdict(tried).text, Tone.STRONG), lines.changes(tried), *key]
            )
        update(self._outcome, object=told)
        update(self._picture, visible=bool(picture))
        if picture:
            self._difference.show_picture(picture, (picture.width, picture.height))

    def _revert(self) -> None:
        self._editor.value = self._code

    def _start_lines(self) -> None:
        names = ((field.value or "").strip() or None for field in (self._pass, self._draw))
        stage = Stage(self._stage.value) if self._stage.value else None
        self._start(LINES, LinesOptions(next(names), next(names), stage))

    def _start_try(self) -> None:
        if self._lines.result:
            self._start(TRY, TryOptions(self._lines.result.shader, self._editor.value or ""))

    def _start(self, job: str, options: object) -> None:
        def done(result: Any) -> None:
            state.add_measurement(Measurement(job, result["frame"], result))

        state = self._state
        # That of the last attempt, such as a compile error.
        state.source.complain(None)
        state.source.jobs.start(job, options, done, state.shown.stream_id)
