"""`gpulens record`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli.flags import BrowserFlags, PageFlags, parse_setup
from gpulens._cli.options import ForceOption, RunOption, SizeOption, TargetArgument, output_file
from gpulens._cli.requests import DEFAULT_FRAMES, SCENE_WARMUP_FRAMES, parse_length
from gpulens._output.terminal import show


def record(
    target: TargetArgument,
    output: Annotated[
        Path, output_file("A .gpulens capture, or an .html report, a .json trace or a .csv.")
    ],
    frames: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"Frames to record. By default {DEFAULT_FRAMES}."),
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="Record for this long instead.")
    ] = None,
    runs: Annotated[
        int | None,
        typer.Option(metavar="N", help="Record this many runs of a page with no animation."),
    ] = None,
    run: RunOption = None,
    warmup: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help=f"Frames to leave out first. By default {SCENE_WARMUP_FRAMES}, or 0 for a page.",
        ),
    ] = None,
    size: SizeOption = None,
    *,
    force: ForceOption = False,
    browser: BrowserFlags,
    page: PageFlags,
) -> None:
    """Record a scene or a web page into a capture, with no window."""
    from gpulens._cli.outputs import input_files, parse_output
    from gpulens._output.deliver import save_recording
    from gpulens._output.formats import RECORDING_FORMATS, Format
    from gpulens._sources.target import parse_target
    from gpulens._tasks.record import record_target
    from pyengine.present.report import of_main_stream

    parsed = parse_target(target)
    length = parse_length(parsed, frames, seconds, runs, run, warmup)
    setup = parse_setup([parsed], browser, size, page)
    destination = parse_output(output, RECORDING_FORMATS, force, input_files([parsed], page.steps))
    recorded = record_target(parsed, setup, length, partial(save_recording, output=destination))
    if recorded.recorder.frame_count:
        capture_name = str(output) if destination.format is Format.CAPTURE else "FILE"
        show(of_main_stream(recorded.recorder, capture_name))
    recorded.checked()
