"""The scene picker, the timing switch, pause and step, and how long a replay may take."""

import panel as pn

from pyengine.protocol import Capability, LoadScene, SetPaused, SetTiming, StepFrame, TimingState
from pyengine.scenes import SCENE_NAMES
from webapp.dashboard.shell.view import Bound, button, update
from webapp.dashboard.state.dashboard import DashboardState

_NO_SCENE = "choose a scene"
_SECONDS = {"auto": 0, **{str(seconds): seconds for seconds in (10, 30, 60, 180, 600)}}


class Toolbar:
    """The widgets that command the live source. They are hidden while a capture is shown."""

    def __init__(self, state: DashboardState) -> None:
        self._state, source = state, state.source
        self._seen: tuple[object, ...] = ()
        self._scene = Bound(
            pn.widgets.Select(
                label="Scene", options=[_NO_SCENE], width=170, css_classes=["inline", "scene"]
            ),
            self._load_scene,
        )
        self._timing = Bound(
            pn.widgets.Switch(label="GPU timing", css_classes=["timing"]),
            lambda enabled: source.send(SetTiming(enabled)),
        )
        self._pause = button("Pause", lambda: self._run(SetPaused(not source.paused)), width=76)
        self._step = button("Step", lambda: self._run(StepFrame()), css_classes=["steps"])
        self._seconds = pn.widgets.Select(
            label="Replay seconds", options=_SECONDS, width=170, css_classes=["inline"]
        )
        self._seconds.param.watch(lambda event: self._set_seconds(event.new), "value")
        widgets = [self._scene.widget, self._timing.widget, self._pause, self._step, self._seconds]
        self.panel = pn.Row(*widgets, css_classes=["bar"])

    def _load_scene(self, name: str) -> None:
        if name != _NO_SCENE:
            self._state.source.send(LoadScene(name))

    def _set_seconds(self, seconds: int) -> None:
        self._state.replay_seconds = seconds or None

    def _run(self, command: SetPaused | StepFrame) -> None:
        if command != SetPaused(True):
            self._state.shown.selected_frame = None
        self._state.source.send(command)

    def refresh(self) -> None:
        """Shows the source's state in the widgets, and disables those that cannot act now."""
        source, status = self._state.source, self._state.source.status
        busy = source.jobs.running is not None or source.problems.hung
        idle = status is None or source.ended or busy
        # A refusal leaves the source's state as it was, so any answer overrides the widgets.
        seen = (status, source.problems.shown)
        answered = any(new is not old for new, old in zip(seen, self._seen, strict=False))
        self._seen = seen
        scene = source.scene.name if source.scene else _NO_SCENE
        others = [name for name in (scene, source.own_scene) if name and name not in SCENE_NAMES]
        options = [*dict.fromkeys(others), *SCENE_NAMES]
        recording = self._state.recording.recorder is not None
        self._scene.show(scene, force=answered, options=options, disabled=idle or recording)
        timing = status.timing if status and not source.ended else TimingState.OFF
        self._timing.show(
            timing in (TimingState.ON, TimingState.LOADING),
            force=answered,
            disabled=idle or timing is TimingState.UNSUPPORTED,
        )
        update(self._pause, label="Resume" if source.paused else "Pause", disabled=idle)
        update(self._step, disabled=idle, visible=source.can(Capability.STEP))
        update(self._seconds, disabled=idle or not source.can_time)
        update(self._seconds, visible=source.can(Capability.REPLAY))
        update(self._scene.widget, visible=source.can(Capability.SCENES))
        # Beside a capture, the live scene's name and state would pass for the capture's.
        update(self.panel, visible=self._state.shown.opened is None)
