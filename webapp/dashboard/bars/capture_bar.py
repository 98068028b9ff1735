"""Record, save and open."""

import io
import re
from datetime import datetime

import panel as pn

from pyengine.capture.file import SUFFIX, to_bytes
from pyengine.protocol import TimingState
from webapp.dashboard.bars.opener import CaptureOpener
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state.dashboard import DashboardState


class CaptureBar:
    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._live = button("Back to live", state.shown.back_to_live, color="primary")
        self._record = button("Record", self._toggle_recording, min_width=76)
        self._save = pn.widgets.FileDownload(
            label="Save", filename=f"capture{SUFFIX}", callback=self._file_to_save, width=64
        )
        self._opener = CaptureOpener(state, "Open", state.shown.open, width=64)
        widgets = [self._live, self._record, self._save, self._opener.widget]
        self.panel = pn.Row(*widgets, css_classes=["bar"])

    def _toggle_recording(self) -> None:
        if self._state.recording.recorder:
            self._state.recording.stop()
        else:
            self._state.recording.start()

    def _file_to_save(self) -> io.BytesIO:
        capture = self._state.recording.capture()
        target = re.sub(r"\W+", "-", capture.conditions.target).strip("-")[-40:] or "capture"
        self._save.filename = f"{target}-{datetime.now():%Y%m%d-%H%M%S}{SUFFIX}"
        return io.BytesIO(to_bytes(capture))

    def refresh(self) -> None:
        state, status = self._state, self._state.source.status
        self._opener.refresh()
        update(self._live, visible=state.shown.opened is not None)
        recording = state.recording.recorder
        update(
            self._record,
            label="Stop" if recording else "Record",
            color="danger" if recording else "default",
            disabled=status is None or status.timing is TimingState.UNSUPPORTED,
        )
        shown = state.shown.recorder
        update(self._save, disabled=not (shown.frame_count or shown.measurements))
        update(self._opener.widget, disabled=recording is not None)
