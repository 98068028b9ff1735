"""Record, save and open."""

import io
import re
from datetime import datetime
from typing import Any

import panel as pn

from pyengine.analysis.recorder import Recorder
from pyengine.capture.file import SUFFIX, CaptureError, from_bytes, to_bytes
from pyengine.protocol import Problem, ProblemCause, TimingState
from webapp.dashboard.session import Session
from webapp.dashboard.view import button, update


class CaptureBar:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._live = button("Back to live", session.back_to_live, color="primary")
        self._record = button("Record", self._toggle_recording, min_width=76)
        self._save = pn.widgets.FileDownload(
            label="Save", filename=f"capture{SUFFIX}", callback=self._file_to_save, width=64
        )
        self._open = pn.widgets.FileInput(label="Open", width=64, css_classes=["open"])
        self._open.param.watch(self._open_file, "value")
        self.panel = pn.Row(self._live, self._record, self._save, self._open, css_classes=["bar"])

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

    def _open_file(self, event: Any) -> None:
        if event.new is None:
            return
        name = str(self._open.filename)
        try:
            self._session.open(Recorder.from_capture(from_bytes(event.new)), name)
            self._session.complain(None)
        except CaptureError as error:
            self._session.complain(Problem(ProblemCause.BAD_INPUT, f"{name}: {error}"))

    def refresh(self) -> None:
        session, status = self._session, self._session.status
        if self._open.value is not None:
            # Otherwise choosing the same file again would not count as a change.
            self._open.clear()
            self._open.value = None
        update(self._live, visible=session.opened is not None)
        recording = session.recording
        update(
            self._record,
            label=f"Stop ({recording.frame_count:,} frames)" if recording else "Record",
            color="danger" if recording else "default",
            disabled=status is None or status.timing is TimingState.UNSUPPORTED,
        )
        update(
            self._save, disabled=not (session.recorder.frame_count or session.recorder.measurements)
        )
        update(self._open, disabled=recording is not None)
