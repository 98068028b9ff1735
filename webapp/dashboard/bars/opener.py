"""A button that opens a capture file."""

from collections.abc import Callable

import panel as pn

from pyengine.analysis.recorder import Recorder
from pyengine.capture.file import CaptureError, from_bytes
from pyengine.protocol import Problem, ProblemCause
from webapp.dashboard.state.dashboard import DashboardState


class CaptureOpener:
    """`on_open` gets the capture and its file's name. A bad file changes nothing but the notice."""

    def __init__(
        self,
        state: DashboardState,
        label: str,
        on_open: Callable[[Recorder, str], None],
        width: int,
    ) -> None:
        self._state = state
        self._on_open = on_open
        self.widget = pn.widgets.FileInput(label=label, width=width, css_classes=["open"])
        # The file's name arrives after its contents, so both are read at the next refresh.
        self.widget.param.watch(lambda _: state.changed(), "value")

    def refresh(self) -> None:
        name, data = self.widget.filename, self.widget.value
        if not isinstance(data, bytes):
            return
        # Otherwise choosing the same file again would not count as a change.
        self.widget.clear()
        self.widget.value = None
        try:
            self._on_open(Recorder.from_capture(from_bytes(data)), str(name))
            self._state.source.complain(None)
        except CaptureError as error:
            self._state.source.complain(Problem(ProblemCause.BAD_INPUT, f"{name}: {error}"))
