"""`gpulens record`"""

from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli.flags import BrowserFlags, PageFlags, parse_setup
from webapp.host.cli.options import (
    RunOption,
    SizeOption,
    TargetArgument,
    check_seconds,
    output_file,
    refuse,
)
from webapp.host.errors import InputError
from webapp.host.output.terminal import show

DEFAULT_FRAMES = 300
SCENE_WARMUP_FRAMES = 10


def record(
    target: TargetArgument,
    output: Annotated[Path, output_file("The .gpulens file to write.")],
    frames: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"Frames to record. By default {DEFAULT_FRAMES}."),
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="Record for this long instead.")
    ] = None,
    runs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Record this many runs of a page with no animation."),
    ] = None,
    run: RunOption = None,
    warmup: Annotated[
        int | None,
        typer.Option(
            min=0,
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
    from webapp.host.sources.target import SceneTarget, parse_target
    from webapp.host.tasks.record import record_target
    from webapp.host.tasks.recording import Length
    from webapp.present.report import of_main_stream

    if frames is not None and seconds is not None:
        raise InputError("Give either --frames or --seconds, not both.")
    if runs is not None:
        refuse({"--frames": frames, "--seconds": seconds}, "cannot be given with --runs")
    check_seconds(seconds)
    parsed = parse_target(target)
    if isinstance(parsed, SceneTarget):
        refuse({"--runs": runs, "--run": run}, f"is for web pages, and {parsed.name} is a scene")
    if warmup is None:
        # A page may submit only once, and a warm-up would throw that away.
        warmup = SCENE_WARMUP_FRAMES if isinstance(parsed, SceneTarget) else 0
    open_ended = frames is None and seconds is None and runs is None
    frames = DEFAULT_FRAMES if open_ended else frames
    length = Length(frames, seconds, warmup, open_ended, runs=runs, run_name=run or "")

    recorded = record_target(parsed, parse_setup([parsed], browser, size, page), length, output)
    if recorded.recorder.frame_count:
        show(of_main_stream(recorded.recorder, str(output)))
    recorded.checked()
