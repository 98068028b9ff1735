"""`gpulens draws`"""

import dataclasses
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli import options
from webapp.host.cli.flags import BrowserFlags, PageFlags, parse_setup


class By(StrEnum):
    DRAW = "draw"
    GROUP = "group"


def draws(
    target: options.TargetArgument,
    pass_name: options.PassOption = None,
    by: Annotated[
        By | None,
        typer.Option(
            case_sensitive=False,
            help="Rows in draw order, or groups that share pipeline and geometry, costliest "
            "first. By default, groups for a pass of over 100 draws.",
        ),
    ] = None,
    output: Annotated[
        Path | None, options.output_file("A .png of the costliest draws, or else a capture.")
    ] = None,
    seconds: options.ReplaySecondsOption = None,
    size: options.SizeOption = None,
    *,
    browser: BrowserFlags,
    page: PageFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Time every draw and dispatch of a scene or a page, by replaying a frozen frame."""
    from pyengine.capture.draws import DRAWS, DrawsOptions, DrawsResult
    from webapp.host.output.deliver import deliver
    from webapp.host.output.draw_map import save_draw_map
    from webapp.host.output.replay_json import draws_json
    from webapp.host.output.sheet import MAP_SIDE, is_png
    from webapp.host.sources.target import parse_target
    from webapp.host.tasks.captures import check_output
    from webapp.host.tasks.replay import replay
    from webapp.present.draws import sections

    parsed = parse_target(target)
    setup = parse_setup([parsed], browser, size, page)
    options.check_seconds(seconds)
    check_output(output)
    asked = DrawsOptions(pass_name, seconds)
    if output is None or is_png(output):
        asked = dataclasses.replace(asked, picture_side=MAP_SIDE if output else None)
    replayed = replay(parsed, setup, DRAWS, asked, DrawsResult)
    deliver(
        replayed,
        output,
        partial(draws_json, by=by) if as_json else None,
        partial(sections, by=by),
        {".png": save_draw_map},
    )
