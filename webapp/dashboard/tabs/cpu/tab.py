"""Lays the CPU tab out."""

from pyengine.capture.location import CodeLocation
from pyengine.measurements.cpu.saved import CPU, CpuResult
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.destination import Destination
from webapp.dashboard.state.results import Decoded
from webapp.dashboard.tabs.cpu import profile


class CpuTab:
    """Starts a `cpu` measurement and shows its result, or else the lanes of the frames in view."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._found = Decoded(CPU, CpuResult, "CPU profile")
        self._result: CpuResult | None = None
        self._function: CodeLocation | None = None
        self._drawn: tuple[object, ...] = ()
        self._start = button("Profile", lambda: profile.start(state), color="primary")
        self._caption = theme.html_pane("caption", align="center")
        self._views = theme.html_pane("passes profile", sizing_mode="stretch_both")
        self.panel = theme.tab(theme.bar(self._start, self._caption), self._views)

    def refresh(self) -> None:
        """Draws a result only once, since a redraw would undo the flame graph's zoom."""
        state, found, shown = self._state, self._found, self._state.shown
        is_new = found.follow(shown.recorder.measurements)
        can_profile = profile.can_profile(state)
        drawn = (self._function, can_profile, None if found.result else shown.summary)
        if is_new or drawn != self._drawn:
            self._drawn = drawn
            result = self._result = found.result or profile.from_frames(state)
            update(self._views, object=profile.markup(result, self._function) if result else "")
        update(self._start, visible=can_profile, disabled=bool(profile.refusal(state)))
        update(self._caption, object=profile.caption(state, self._result, found.complaint))

    def open_at(self, destination: Destination) -> None:
        """Gives the function's times above the flame graph, after a profile if there is none."""
        self._function = destination.function
        if self._found.result is None and profile.can_profile(self._state):
            profile.start(self._state)
        self._state.changed()
