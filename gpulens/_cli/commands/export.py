"""`gpulens export`."""

from pathlib import Path
from typing import Annotated

from gpulens._cli.options import CaptureArgument, ForceOption, output_file
from gpulens._errors import InputError, failing_as
from gpulens._listener import progress
from gpulens._output.terminal import note


def export(
    file: CaptureArgument,
    output: Annotated[
        Path,
        output_file(
            "OUT.html for a report that opens offline, OUT.json for Perfetto and DevTools, "
            "or OUT.csv for a spreadsheet."
        ),
    ],
    force: ForceOption = False,
) -> None:
    """Write a capture as an HTML report, as Chrome trace events or as CSV."""
    from gpulens._output.destination import choose_destination
    from gpulens._output.files import write_recording
    from gpulens._output.formats import EXPORT_FORMATS
    from pyengine.analysis.opening import open_file

    destination = choose_destination(output, EXPORT_FORMATS, force, {file: "the capture"})
    with progress("Reading") as advance, failing_as(InputError):
        recorder = open_file(file)
        advance("Converting", 1 / 2)
        write_recording(recorder, destination, file.name)
    note(f"Wrote {recorder.frame_count:,} frames to {output}")
