"""A button that opens a capture file."""

from collections.abc import Callable

import panel as pn

from pyengine.analysis.recorder import Recorder
from pyengine.capture.file import CaptureError, from_bytes
from pyengine.protocol import Problem, ProblemCause
from webapp.dashboard.state.session import Session


class CaptureOpener:
    """`on_open` gets the capture and its file's name. A bad file changes nothing but the notice."""

    def __init__(
        self, session: Session, label: str, on_open: Callable[[Recorder, str], None], width: int
    ) -> None:
        self._session = session
        self._on_open = on_open
        self.widget = pn.widgets.FileInput(label=label, width=width, css_classes=["open"])
        # The file's name arrives after its contents, so both are read at the next refresh.
        self.widget.param.watch(lambda _: session.changed(), "value")

    def refresh(self) -> None:
        name, data = self.widget.filename, self.widget.value
        if not isinstance(data, bytes):
            return
        # Otherwise choosing the same file again would not count as a change.
        self.widget.clear()
        self.widget.value = None
        try:
            self._on_open(Recorder.from_capture(from_bytes(data)), str(name))
            self._session.complain(None)
        except CaptureError as error:
            self._session.complain(Problem(ProblemCause.BAD_INPUT, f"{name}: {error}"))
