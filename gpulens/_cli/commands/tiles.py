"""`gpulens tiles`"""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli import options
from gpulens._cli.requests import ReplayFlags, parse_grid


def tiles(
    target: options.TargetArgument,
    pass_name: options.PassOption = None,
    grid: Annotated[str, typer.Option(metavar="CxR", help="Columns and rows of tiles.")] = "4x4",
    output: Annotated[
        Path | None, options.output_file("A .png heatmap, an .html report or a .gpulens file.")
    ] = None,
    *,
    force: options.ForceOption = False,
    flags: ReplayFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Time a scene's or a page's render passes by screen region, by replaying a frozen frame."""
    from gpulens._cli.outputs import input_files, parse_output
    from gpulens._output.deliver import deliver
    from gpulens._output.formats import REPLAY_FORMATS, Format
    from gpulens._output.heatmap import save_heatmap
    from gpulens._output.replay_json import tiles_json
    from gpulens._output.sheet import MAP_SIDE
    from gpulens._tasks.replay import replay
    from pyengine.measurements.tiles.saved import TILES, TilesOptions, TilesResult
    from pyengine.measurements.tiles.wording import sections

    parsed, setup = flags.parse(target)
    inputs = input_files([parsed], setup.page.steps)
    destination = parse_output(output, (*REPLAY_FORMATS, Format.PNG), force, inputs)
    columns, rows = parse_grid(grid)
    asked = TilesOptions(pass_name, columns, rows, flags.seconds, previews=False)
    if destination and destination.format is Format.PNG:
        asked = dataclasses.replace(asked, picture_side=MAP_SIDE)
    replayed = replay(parsed, setup, TILES, asked, TilesResult)
    deliver(
        replayed, destination, tiles_json if as_json else None, sections, {Format.PNG: save_heatmap}
    )
