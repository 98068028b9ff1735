"""`gpulens tiles`"""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli import options
from webapp.host.cli.requests import ReplayFlags, parse_grid
from webapp.host.errors import InputError


def tiles(
    target: options.TargetArgument,
    pass_name: options.PassOption = None,
    grid: Annotated[str, typer.Option(metavar="CxR", help="Columns and rows of tiles.")] = "4x4",
    output: Annotated[
        Path | None, options.output_file("A .png heatmap, an .html report or a .gpulens file.")
    ] = None,
    *,
    flags: ReplayFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Time a scene's or a page's render passes by screen region, by replaying a frozen frame."""
    from pyengine.capture.file import SUFFIX
    from pyengine.capture.tiles import TILES, TilesOptions, TilesResult
    from webapp.host.output.deliver import deliver
    from webapp.host.output.files import is_page
    from webapp.host.output.heatmap import save_heatmap
    from webapp.host.output.replay_json import tiles_json
    from webapp.host.output.sheet import MAP_SIDE, is_png
    from webapp.host.tasks.replay import replay
    from webapp.present.tiles import sections

    parsed, setup = flags.parse(target, output)
    columns, rows = parse_grid(grid)
    if output and not is_page(output) and output.suffix.lower() not in (".png", SUFFIX):
        raise InputError(
            f"-o writes an .html report, a .png heatmap or a {SUFFIX} capture, not '{output.name}'."
        )
    asked = TilesOptions(pass_name, columns, rows, flags.seconds, previews=False)
    if is_png(output):
        asked = dataclasses.replace(asked, picture_side=MAP_SIDE)
    replayed = replay(parsed, setup, TILES, asked, TilesResult)
    deliver(replayed, output, tiles_json if as_json else None, sections, {".png": save_heatmap})
