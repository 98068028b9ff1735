"""What is being measured: the scene's description and controls, or a capture's conditions."""

from typing import Any

import panel as pn

from pyengine.present.units import shortened
from pyengine.protocol import Control, SetControl
from webapp.dashboard.bars import words
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import Bound, update
from webapp.dashboard.state.dashboard import DashboardState


class SceneControls:
    """The description of the target, the stream picker, and a widget for each scene control."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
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
        """Updates the description and the streams, and rebuilds the widgets for a new scene."""
        state, scene, stream = self._state, self._state.source.scene, self._state.source.stream
        update(self._about, object=words.about(state))
        self._show_streams()
        update(self._widgets, visible=not state.shown.opened)
        # A new stream means a scene that was loaded again, maybe with other values.
        built_for = scene and (scene.name, scene.controls, stream)
        if scene and built_for != self._built_for:
            self._built_for = built_for
            self._widgets[:] = [self._widget(c, scene.values[c.name]) for c in scene.controls]

    def _show_streams(self) -> None:
        state, history = self._state, self._state.shown.history
        streams = [stream.info for stream in state.shown.recorder.streams if stream.frames]
        options = {
            f"{number}: {info.context}, {info.cause.replace('_', ' ')}, "
            f"{shortened(info.target[-40:])}": info.id
            for number, info in enumerate(streams, 1)
        }
        if history and len(streams) > max(1, len(state.shown.lineage)):
            self._stream.show(
                state.shown.chosen_stream or history.info.id, options=options, visible=True
            )
        else:
            update(self._stream.widget, visible=False)

    def _choose_stream(self, stream: str) -> None:
        self._state.shown.chosen_stream, self._state.shown.selected_frame = stream, None
        self._state.changed()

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
        send = self._state.source.send
        widget.param.watch(lambda event: send(SetControl(control.name, float(event.new))), "value")
        return widget
