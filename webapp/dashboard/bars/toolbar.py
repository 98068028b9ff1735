"""The scene picker, the timing switch, pause and step."""

import panel as pn

from pyengine.protocol import Capability, LoadScene, SetPaused, SetTiming, StepFrame, TimingState
from pyengine.scenes import SCENE_NAMES
from webapp.dashboard.shell.view import Bound, button, update
from webapp.dashboard.state.dashboard import DashboardState

_NO_SCENE = "choose a scene"


class Toolbar:
    def __init__(self, state: DashboardState) -> None:
        self._state, source = state, state.source
        self._seen: tuple[object, ...] = ()
        #: The user's file stays on offer while a demo runs.
        self._own: list[str] = []
        self._scene = Bound(
            pn.widgets.Select(
                label="Scene", options=[_NO_SCENE], width=190, css_classes=["inline", "scene"]
            ),
            self._load_scene,
        )
        self._timing = Bound(
            pn.widgets.Switch(label="GPU timing", css_classes=["timing"]),
            lambda enabled: source.send(SetTiming(enabled)),
        )
        self._pause = button("Pause", lambda: self._run(SetPaused(not source.paused)), width=76)
        self._step = button("Step", lambda: self._run(StepFrame()))
        widgets = [self._scene.widget, self._timing.widget, self._pause, self._step]
        self.panel = pn.Row(*widgets, css_classes=["bar"])

    def _load_scene(self, name: str) -> None:
        if name != _NO_SCENE:
            self._state.shown.back_to_live()
            self._state.source.send(LoadScene(name))

    def _run(self, command: SetPaused | StepFrame) -> None:
        if command != SetPaused(True):
            self._state.shown.selected_frame = None
        self._state.source.send(command)

    def refresh(self) -> None:
        source, status = self._state.source, self._state.source.status
        idle = status is None or source.jobs.running is not None or source.hung
        # A refusal leaves the source's state as it was, so any answer overrides the widgets.
        seen = (status, source.problem)
        answered = any(new is not old for new, old in zip(seen, self._seen, strict=False))
        self._seen = seen
        scene = source.scene.name if source.scene else _NO_SCENE
        if scene not in SCENE_NAMES:
            self._own = [scene] if source.scene else []
        options = [*(self._own if source.scene else [_NO_SCENE]), *SCENE_NAMES]
        recording = self._state.recording.recorder is not None
        self._scene.show(scene, force=answered, options=options, disabled=idle or recording)
        timing = status.timing if status else TimingState.OFF
        self._timing.show(
            timing in (TimingState.ON, TimingState.LOADING),
            force=answered,
            disabled=idle or timing is TimingState.UNSUPPORTED,
        )
        update(self._pause, label="Resume" if source.paused else "Pause", disabled=idle)
        update(self._step, disabled=idle, visible=source.can(Capability.STEP))
        update(self._scene.widget, visible=source.can(Capability.SCENES))
