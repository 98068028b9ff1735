"""Reading and writing files, with each failure as the host's own kind of error."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from pyengine.analysis.export import chrome_trace, csv_table
from pyengine.analysis.recorder import Recorder
from pyengine.capture import file
from webapp.host.errors import HostError, InputError
from webapp.host.listener import note, progress


def open_capture(path: Path) -> Recorder:
    with failing_as(InputError):
        return Recorder.from_capture(file.read_capture(path))


def check_output(output: Path | None) -> None:
    """Before the browser starts."""
    if output:
        with failing_as(InputError):
            file.check_writable(output)


def save(recorder: Recorder, output: Path, what: str = "a capture") -> None:
    with failing_as(HostError):
        file.save_capture(recorder.capture(), output)
    note(f"Saved {what} to {output}")


def export_capture(capture: Path, output: Path) -> int:
    """In the format that the name of `output` says. Returns how many frames it holds."""
    exporter = {".json": chrome_trace, ".csv": csv_table}.get(output.suffix.lower())
    if exporter is None:
        raise InputError(f"Cannot tell the format of {output}. End its name with .json or .csv.")
    check_output(output)
    if output.exists() and capture.exists() and output.samefile(capture):
        raise InputError(f"{output} is the capture itself. Choose another name.")
    with progress("Reading") as advance, failing_as(InputError):
        recorder = open_capture(capture)
        advance("Converting", 1 / 3)
        data = exporter(recorder).encode()
        advance("Writing", 2 / 3)
        file.write_atomically(output, data)
    return recorder.frame_count


@contextlib.contextmanager
def failing_as(kind: type[HostError]) -> Iterator[None]:
    try:
        yield
    except file.CaptureError as error:
        raise kind(str(error)) from None
