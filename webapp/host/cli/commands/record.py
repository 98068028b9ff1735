"""`gpulens record`"""

from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli import page_options
from webapp.host.cli.options import (
    BrowserOption,
    SizeOption,
    StockClockOption,
    TargetArgument,
    check_seconds,
    parse_size,
    refuse,
)
from webapp.host.errors import InputError

DEFAULT_FRAMES = 300
SCENE_WARMUP_FRAMES = 10


def record(
    target: TargetArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .gpulens file to write.")
    ],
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
    browser: BrowserOption = None,
    stock_clock: StockClockOption = False,
    root: page_options.RootOption = None,
    viewport: page_options.ViewportOption = None,
    profile: page_options.ProfileOption = None,
    wait_for_selector: page_options.WaitForSelectorOption = None,
    wait_for_expression: page_options.WaitForExpressionOption = None,
    steps: page_options.StepsOption = None,
    timeout: page_options.TimeoutOption = None,
) -> None:
    """Record a scene or a web page into a capture, with no window."""
    from webapp.host.browser.launch import BrowserOptions
    from webapp.host.sources.target import SceneTarget, parse_target
    from webapp.host.tasks.record import record_page, record_scene
    from webapp.host.tasks.recording import Length

    if frames is not None and seconds is not None:
        raise InputError("Give either --frames or --seconds, not both.")
    check_seconds(seconds)
    parsed = parse_target(target)
    if warmup is None:
        # A page may submit only once, and a warm-up would throw that away.
        warmup = SCENE_WARMUP_FRAMES if isinstance(parsed, SceneTarget) else 0
    open_ended = frames is None and seconds is None
    length = Length(DEFAULT_FRAMES if open_ended else frames, seconds, warmup, may_end=open_ended)

    flags = page_options.PageFlags(
        root, viewport, wait_for_selector, wait_for_expression, steps, timeout, profile
    )
    if isinstance(parsed, SceneTarget):
        refuse(flags.by_flag(), f"is for web pages, and {parsed.name} is a scene")
        launch = BrowserOptions(path=browser, stock_clock=stock_clock)
        record_scene(parsed, parse_size(size), launch, length, output)
        return
    refuse({"--size": size}, "is for scenes. A page sizes its own canvas: try --viewport")
    launch = BrowserOptions(path=browser, profile=profile, stock_clock=stock_clock)
    record_page(parsed, flags.parse(), launch, length, output)
