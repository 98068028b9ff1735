"""`gpulens export`."""

from pathlib import Path
from typing import Annotated

import typer

from webapp.host.errors import InputError


def export(
    file: Annotated[Path, typer.Argument(help="A .gpulens capture.", show_default=False)],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="OUT.json for Perfetto and DevTools, or OUT.csv for a spreadsheet.",
            show_default=False,
        ),
    ],
) -> None:
    """Write a capture as Chrome trace events or as CSV."""
    from pyengine.analysis.export import chrome_trace, csv_table
    from pyengine.capture.file import CaptureError, check_writable, write_atomically
    from webapp.host.output.terminal import note, progress_bar
    from webapp.host.tasks.captures import open_capture

    exporter = {".json": chrome_trace, ".csv": csv_table}.get(output.suffix.lower())
    if exporter is None:
        raise InputError(f"Cannot tell the format of {output}. End its name with .json or .csv.")
    try:
        check_writable(output)
        if output.exists() and file.exists() and output.samefile(file):
            raise InputError(f"{output} is the capture itself. Choose another name.")
        with progress_bar() as progress:
            task = progress.add_task("Reading", total=3)
            recorder = open_capture(file)
            progress.update(task, description="Converting", advance=1)
            data = exporter(recorder).encode()
            progress.update(task, description="Writing", advance=1)
            write_atomically(output, data)
    except CaptureError as error:
        raise InputError(str(error)) from None
    note(f"Wrote {recorder.frame_count:,} frames to {output}")
