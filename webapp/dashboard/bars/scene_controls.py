"""What is being measured: the scene's description and controls, or a capture's conditions."""

from functools import partial
from typing import Any

import panel as pn

from pyengine.capture.model import Conditions
from pyengine.protocol import Control, SetControl
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import Bound, update
from webapp.dashboard.state.session import Session
from webapp.dashboard.text import TIMES, escaped, shortened


class SceneControls:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._built_for: object = None
        self._about = theme.html_pane("about")
        self._stream = Bound(
            pn.widgets.Select(label="Stream", sizing_mode="stretch_width", margin=(4, 0)),
            self._choose_stream,
        )
        self._widgets = pn.Column(sizing_mode="stretch_width", margin=0)
        self.panel = pn.Column(
            self._about, self._stream.widget, self._widgets, sizing_mode="stretch_width", margin=0
        )

    def refresh(self) -> None:
        session, scene = self._session, self._session.scene
        if session.opened:
            about = _conditions(session.opened_name, session.opened.conditions)
        elif scene:
            about = f"<p>{escaped(scene.description)}</p>"
        else:
            about = f"<p>Attached to {escaped(session.stream.target)}</p>" if session.stream else ""
        update(self._about, object=about)
        self._show_streams()
        update(self._widgets, visible=not session.opened)
        # A new stream means a scene that was loaded again, maybe with other values.
        built_for = scene and (scene.name, scene.controls, session.stream)
        if scene and built_for != self._built_for:
            self._built_for = built_for
            self._widgets[:] = [self._widget(c, scene.values[c.name]) for c in scene.controls]

    def _show_streams(self) -> None:
        session, history = self._session, self._session.history
        streams = [stream.info for stream in session.recorder.streams if stream.frames]
        options = {
            f"{number}: {info.context}, {info.cause.replace('_', ' ')}, "
            f"{shortened(info.target[-40:])}": info.id
            for number, info in enumerate(streams, 1)
        }
        if history and len(streams) > max(1, len(session.lineage)):
            self._stream.show(
                session.chosen_stream or history.info.id, options=options, visible=True
            )
        else:
            update(self._stream.widget, visible=False)

    def _choose_stream(self, stream: str) -> None:
        self._session.chosen_stream, self._session.selected_frame = stream, None
        self._session.changed()

    def _widget(self, control: Control, value: float) -> Any:
        options: dict[str, Any] = {
            "label": control.label or control.name,
            "sizing_mode": "stretch_width",
            "margin": (6, 4),
            "css_classes": ["control"],
        }
        widget: Any
        if (control.low, control.high, control.step) == (0, 1, 1):
            widget = pn.widgets.Switch(value=bool(value), **options)
        else:
            whole = control.step % 1 == 0 and control.low % 1 == 0
            slider, number = (
                (pn.widgets.IntSlider, int) if whole else (pn.widgets.FloatSlider, float)
            )
            widget = slider(
                start=number(control.low),
                end=number(control.high),
                step=number(control.step),
                value=number(value),
                **options,
            )
        widget.param.watch(partial(self._set, control.name), "value")
        return widget

    def _set(self, name: str, event: Any) -> None:
        self._session.send(SetControl(name, float(event.new)))


def _conditions(name: str, conditions: Conditions) -> str:
    size = f"{conditions.width} {TIMES} {conditions.height}" if conditions.width else ""
    rows = {
        "Target": conditions.target,
        "Parameters": ", ".join(f"{key}={value:g}" for key, value in conditions.parameters.items()),
        "Size": size,
        "Browser": conditions.browser,
        "Recorded": conditions.recorded_at,
    }
    cells = "".join(f"<dt>{key}</dt><dd>{escaped(text)}</dd>" for key, text in rows.items() if text)
    return f"<h2>Showing {escaped(name, 80)}</h2><dl>{cells}</dl>"
