"""Reading and writing files, with each failure as the host's own kind of error."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pyengine.analysis.opening import open_file
from pyengine.analysis.recorder import Recorder
from pyengine.capture import file
from webapp.host.errors import HostError, InputError
from webapp.host.listener import note

_OTHER_FORMATS = (".html", ".htm", ".json", ".csv", ".png")


class Named(NamedTuple):
    """An open capture, and what messages call it."""

    name: str
    recorder: Recorder


def open_capture(path: Path) -> Recorder:
    with failing_as(InputError):
        return open_file(path)


def check_output(output: Path | None) -> None:
    """Before the browser starts."""
    if output:
        with failing_as(InputError):
            file.check_writable(output)


def save(recorder: Recorder, output: Path, what: str = "a capture") -> None:
    with failing_as(HostError):
        file.save_capture(recorder.capture(), output)
    note(f"Saved {what} to {output}")
    if output.suffix.lower() in _OTHER_FORMATS:
        note("That file is a capture, whatever its name. `gpulens export` converts it.")


@contextlib.contextmanager
def failing_as(kind: type[HostError]) -> Iterator[None]:
    try:
        yield
    except file.CaptureError as error:
        raise kind(str(error)) from None
