"""`gpulens record`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli.options import ForceOption, RunOption, SampleOption, TargetArgument, output_file
from gpulens._options import DEFAULT_FRAMES, SCENE_WARMUP_FRAMES, Options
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
    *,
    sample: SampleOption = None,
    force: ForceOption = False,
    options: Options,
) -> None:
    """Record a scene or a web page into a capture, with no window."""
    from gpulens._output.deliver import save_recording
    from gpulens._output.destination import choose_destination, input_files
    from gpulens._output.formats import RECORDING_FORMATS, Format
    from gpulens._requests.record import RecordRequest
    from pyengine.present.report import of_main_stream

    request = RecordRequest(
        target,
        options,
        frames=frames,
        seconds=seconds,
        runs=runs,
        run=run,
        warmup=warmup,
        sample=sample,
    )
    inputs = input_files([request.target], request.setup.page.steps)
    destination = choose_destination(output, RECORDING_FORMATS, force, inputs)
    recorded = request.run(partial(save_recording, output=destination))
    if recorded.recorder.frame_count:
        capture_name = str(output) if destination.format is Format.CAPTURE else "FILE"
        show(of_main_stream(recorded.recorder, capture_name))
    recorded.checked()
