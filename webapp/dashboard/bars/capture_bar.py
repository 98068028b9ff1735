"""The bar for recording, saving and opening captures."""

import panel as pn

from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state import captures
from webapp.dashboard.state.actions import chooser
from webapp.dashboard.state.dashboard import DashboardState


class CaptureBar:
    """The Record, Save and Open buttons, and Back to live while a capture is shown."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._live = button("Back to live", state.shown.back_to_live, color="primary")
        self._record = button("Record", self._toggle_recording, min_width=68)
        self._save = button("Save", lambda: captures.save_in_view(state))
        self._open = theme.html_pane("chooser", sizing_mode=None)
        self.panel = pn.Row(self._live, self._record, self._save, self._open, css_classes=["bar"])

    def _toggle_recording(self) -> None:
        if self._state.recording.recorder:
            self._state.recording.stop()
        else:
            self._state.recording.start()
        self._state.changed()

    def refresh(self) -> None:
        """Labels and enables the buttons, by what is being recorded or shown."""
        state, source = self._state, self._state.source
        update(self._live, visible=state.shown.opened is not None)
        recording = state.recording.recorder
        update(
            self._record,
            label="Stop" if recording else "Record",
            color="danger" if recording else "default",
            disabled=not recording and (source.status is None or not source.can_time),
        )
        in_view = state.recording.in_view
        update(self._save, disabled=not (in_view.frame_count or in_view.measurements))
        update(self._open, object=chooser("Open", "open", "disabled" if recording else ""))
