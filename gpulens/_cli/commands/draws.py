"""`gpulens draws`"""

import dataclasses
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli import options
from gpulens._cli.requests import ReplayFlags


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
        Path | None,
        options.output_file("A .png of the costliest draws, an .html report, or a capture."),
    ] = None,
    *,
    force: options.ForceOption = False,
    flags: ReplayFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Time every draw and dispatch of a scene or a page, by replaying a frozen frame."""
    from gpulens._cli.outputs import input_files, parse_output
    from gpulens._output.deliver import deliver
    from gpulens._output.draw_map import save_draw_map
    from gpulens._output.formats import REPLAY_FORMATS, Format
    from gpulens._output.replay_json import draws_json
    from gpulens._output.sheet import MAP_SIDE
    from gpulens._tasks.replay import replay
    from pyengine.measurements.draws.saved import DRAWS, DrawsOptions, DrawsResult
    from pyengine.measurements.draws.wording import sections

    parsed, setup = flags.parse(target)
    inputs = input_files([parsed], setup.page.steps)
    destination = parse_output(output, (*REPLAY_FORMATS, Format.PNG), force, inputs)
    asked = DrawsOptions(pass_name, flags.seconds)
    if destination is None or destination.format is Format.PNG:
        asked = dataclasses.replace(asked, picture_side=MAP_SIDE if output else None)
    replayed = replay(parsed, setup, DRAWS, asked, DrawsResult)
    deliver(
        replayed,
        destination,
        partial(draws_json, by=by) if as_json else None,
        partial(sections, by=by),
        {Format.PNG: save_draw_map},
    )
