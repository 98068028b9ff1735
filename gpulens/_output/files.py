"""Writes recorded frames, or a result's page, in the format of its destination."""

from gpulens._output.destination import Destination
from gpulens._output.formats import Format
from gpulens._output.page.layout import Page, document
from pyengine.analysis.export import chrome_trace, csv_table
from pyengine.analysis.recorder import Recorder
from pyengine.capture import file

_EXPORTERS = {Format.TRACE: chrome_trace, Format.CSV: csv_table}


def write_recording(
    recorder: Recorder, destination: Destination, capture_name: str = "FILE"
) -> None:
    """Writes a recording in its destination's format, one of `RECORDING_FORMATS`.

    A report's advice calls the capture `capture_name`.
    """
    if destination.format is Format.REPORT:
        from gpulens._output.page.results import capture_page

        write_page(capture_page(recorder, capture_name), destination)
    elif exporter := _EXPORTERS.get(destination.format):
        with file.bulk_allocation():
            destination.write(map(str.encode, exporter(recorder)))
    else:
        destination.write(file.to_bytes(recorder.capture()))


def write_page(page: Page, destination: Destination) -> None:
    """Writes a page as an HTML file."""
    # A path that is not UTF-8 may be among its words.
    destination.write(document(page).encode(errors="replace"))
