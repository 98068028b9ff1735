"""Opens capture files, and finds names that no file has."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gpulens._errors import CaptureError, failing_as
from pyengine.analysis.opening import open_file
from pyengine.analysis.recorder import Recorder

#: Takes the frames of a recording, however it ended, while the browser is still open.
SaveRecording = Callable[[Recorder], None]


class Named(NamedTuple):
    """An open capture, and what messages call it."""

    name: str
    recorder: Recorder


def open_capture(path: Path) -> Recorder:
    """Returns a recorder with a capture file's contents. Raises `CaptureError`."""
    with failing_as(CaptureError):
        return open_file(path)


def unused_path(wanted: Path) -> Path:
    """Returns a path that replaces nothing: `a.gpulens`, or else `a-2.gpulens` and so on."""
    path, count = wanted, 1
    while os.path.lexists(path):
        count += 1
        path = wanted.with_stem(f"{wanted.stem}-{count}")
    return path
