"""What `report`, `export` and `compare` share: opening a capture, and a gate's exit status."""

from pathlib import Path

import typer

from pyengine.analysis.recorder import Recorder
from pyengine.capture.file import CaptureError, read_capture
from pyengine.compare.gate import Gate
from webapp.host.errors import ExitStatus, InputError


def open_capture(path: Path) -> Recorder:
    try:
        return Recorder.from_capture(read_capture(path))
    except CaptureError as error:
        raise InputError(str(error)) from None


def exit_unless_passed(gate: Gate) -> None:
    if gate is not Gate.PASS:
        raise typer.Exit(ExitStatus.REGRESSION if gate is Gate.FAIL else ExitStatus.UNDECIDED)
