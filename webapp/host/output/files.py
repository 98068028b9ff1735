"""Writes a capture, or a result's page, in the format that the file's name asks for."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from pyengine.analysis.export import chrome_trace, csv_table
from pyengine.analysis.recorder import Recorder
from pyengine.capture import file
from webapp.host.errors import HostError, InputError
from webapp.host.listener import note, progress
from webapp.host.output.page.layout import Page, document
from webapp.host.sources.target import PAGE_SUFFIXES
from webapp.host.tasks.captures import check_output, failing_as, open_capture

_REPORT_SUFFIXES = (".html", ".htm")
_EXPORTERS = {".json": chrome_trace, ".csv": csv_table}


def is_page(path: Path) -> bool:
    return path.suffix.lower() in _REPORT_SUFFIXES


def export_capture(capture: Path, output: Path) -> int:
    """Returns how many frames it holds."""
    if not (is_page(output) or output.suffix.lower() in _EXPORTERS):
        raise InputError(
            f"Cannot tell the format of {output}. End its name with .json or .csv, "
            "or with .html for a report."
        )
    check_output(output)
    if output.exists() and capture.exists() and output.samefile(capture):
        raise InputError(f"{output} is the capture itself. Choose another name.")
    with progress("Reading") as advance, failing_as(InputError):
        recorder = open_capture(capture)
        advance("Converting", 1 / 2)
        save_as(recorder, output, capture.name)
    return recorder.frame_count


def save_as(recorder: Recorder, output: Path, capture_name: str = "FILE") -> None:
    """A report, an export, or else a capture. Raises `CaptureError`."""
    file.check_writable(output)
    if is_page(output):
        from webapp.host.output.page.results import capture_page

        write_page(capture_page(recorder, capture_name), output)
    elif exporter := _EXPORTERS.get(output.suffix.lower()):
        with file.bulk_allocation():
            file.write_atomically(output, map(str.encode, exporter(recorder)))
    else:
        file.save_capture(recorder.capture(), output)


def write_page(page: Page, output: Path) -> None:
    """Raises `CaptureError`."""
    # A path that is not UTF-8 may be among its words.
    file.write_atomically(output, document(page).encode(errors="replace"))


def save_page(page: Page, output: Path) -> None:
    with failing_as(HostError):
        write_page(page, output)
    note(f"Saved a report to {output}")


def check_page_output(output: Path, targets: Iterable[str]) -> None:
    """For a result that has no other kind of file."""
    if not is_page(output):
        raise InputError(f"This result is saved as a report. End the name {output} with .html.")
    check_output(output)
    check_not_measured(output, targets)


def check_not_measured(output: Path | None, targets: Iterable[str]) -> None:
    """Nothing takes the place of the page or the scene's file that is measured."""
    if not (output and output.suffix.lower() in (*PAGE_SUFFIXES, ".py")):
        return
    from webapp.host.sources.page.location import is_remote, local_page

    for page in (local_page(target)[0] for target in targets if not is_remote(target)):
        with contextlib.suppress(OSError):
            if page.samefile(output):
                raise InputError(f"{output} is the target itself. Choose another name.")
