"""`gpulens record`"""

from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli.flags import BrowserFlags, PageFlags, parse_setup
from webapp.host.cli.options import SizeOption, TargetArgument, check_seconds, output_file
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
    check_seconds(seconds)
    parsed = parse_target(target)
    if warmup is None:
        # A page may submit only once, and a warm-up would throw that away.
        warmup = SCENE_WARMUP_FRAMES if isinstance(parsed, SceneTarget) else 0
    open_ended = frames is None and seconds is None
    length = Length(DEFAULT_FRAMES if open_ended else frames, seconds, warmup, may_end=open_ended)

    recorded = record_target(parsed, parse_setup([parsed], browser, size, page), length, output)
    if recorded.recorder.frame_count:
        show(of_main_stream(recorded.recorder))
    recorded.checked()
