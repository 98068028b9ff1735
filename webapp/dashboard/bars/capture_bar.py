"""Record, save and open."""

import io
import re
from datetime import datetime

import panel as pn

from pyengine.capture.file import SUFFIX, to_bytes
from pyengine.protocol import TimingState
from webapp.dashboard.bars.opener import CaptureOpener
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state.session import Session


class CaptureBar:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._live = button("Back to live", session.back_to_live, color="primary")
        self._record = button("Record", self._toggle_recording, min_width=76)
        self._save = pn.widgets.FileDownload(
            label="Save", filename=f"capture{SUFFIX}", callback=self._file_to_save, width=64
        )
        self._opener = CaptureOpener(session, "Open", session.open, width=64)
        widgets = [self._live, self._record, self._save, self._opener.widget]
        self.panel = pn.Row(*widgets, css_classes=["bar"])

    def _toggle_recording(self) -> None:
        if self._session.recording:
            self._session.stop_recording()
        else:
            self._session.start_recording()

    def _file_to_save(self) -> io.BytesIO:
        capture = self._session.capture()
        target = re.sub(r"\W+", "-", capture.conditions.target).strip("-")[-40:] or "capture"
        self._save.filename = f"{target}-{datetime.now():%Y%m%d-%H%M%S}{SUFFIX}"
        return io.BytesIO(to_bytes(capture))

    def refresh(self) -> None:
        session, status = self._session, self._session.status
        self._opener.refresh()
        update(self._live, visible=session.opened is not None)
        recording = session.recording
        update(
            self._record,
            label="Stop" if recording else "Record",
            color="danger" if recording else "default",
            disabled=status is None or status.timing is TimingState.UNSUPPORTED,
        )
        update(
            self._save, disabled=not (session.recorder.frame_count or session.recorder.measurements)
        )
        update(self._opener.widget, disabled=recording is not None)
