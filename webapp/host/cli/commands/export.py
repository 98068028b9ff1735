"""`gpulens export`."""

from pathlib import Path
from typing import Annotated

from webapp.host.cli.options import CaptureArgument, output_file
from webapp.host.output.terminal import note


def export(
    file: CaptureArgument,
    output: Annotated[
        Path,
        output_file(
            "OUT.html for a report that opens offline, OUT.json for Perfetto and DevTools, "
            "or OUT.csv for a spreadsheet."
        ),
    ],
) -> None:
    """Write a capture as an HTML report, as Chrome trace events or as CSV."""
    from webapp.host.output.files import export_capture

    note(f"Wrote {export_capture(file, output):,} frames to {output}")
