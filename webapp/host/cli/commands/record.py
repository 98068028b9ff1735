"""`gpulens record`"""

from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli.flags import BrowserFlags, PageFlags, parse_setup
from webapp.host.cli.options import RunOption, SizeOption, TargetArgument, output_file
from webapp.host.cli.requests import DEFAULT_FRAMES, SCENE_WARMUP_FRAMES, parse_length
from webapp.host.output.terminal import show


def record(
    target: TargetArgument,
    output: Annotated[Path, output_file("The .gpulens file to write.")],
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
    browser: BrowserFlags,
    page: PageFlags,
) -> None:
    """Record a scene or a web page into a capture, with no window."""
    from webapp.host.output.files import check_not_measured
    from webapp.host.sources.target import parse_target
    from webapp.host.tasks.record import record_target
    from webapp.present.report import of_main_stream

    parsed = parse_target(target)
    check_not_measured(output, [str(parsed)])
    length = parse_length(parsed, frames, seconds, runs, run, warmup)
    recorded = record_target(parsed, parse_setup([parsed], browser, size, page), length, output)
    if recorded.recorder.frame_count:
        show(of_main_stream(recorded.recorder, str(output)))
    recorded.checked()
