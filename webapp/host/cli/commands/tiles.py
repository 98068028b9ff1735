"""`gpulens tiles`"""

import dataclasses
import json
import re
from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli.options import (
    BrowserOption,
    JsonOption,
    SizeOption,
    StockClockOption,
    parse_size,
)
from webapp.host.cli.replay_options import PassOption, SceneArgument, SecondsOption
from webapp.host.errors import InputError


def tiles(
    target: SceneArgument,
    pass_name: PassOption = None,
    grid: Annotated[str, typer.Option(metavar="CxR", help="Columns and rows of tiles.")] = "4x4",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A .png heatmap, or a .gpulens capture."
        ),
    ] = None,
    seconds: SecondsOption = None,
    size: SizeOption = None,
    browser: BrowserOption = None,
    stock_clock: StockClockOption = False,
    as_json: JsonOption = False,
) -> None:
    """Time a scene's render passes by screen region, by replaying a frozen frame."""
    from pyengine.capture import codec
    from pyengine.capture.file import SUFFIX
    from pyengine.capture.tiles import MAX_GRID_SIDE, TILES, TilesOptions, TilesResult
    from webapp.host.output.tiles_table import print_tiles, tiles_json
    from webapp.host.sources.scene.source import scene_session
    from webapp.host.tasks.replay import check_arguments, replay, save, scene_target

    scene, pixels = scene_target(target, "tiles"), parse_size(size)
    match = re.fullmatch(r"([0-9]{1,3})[xX]([0-9]{1,3})", grid.strip())
    if not match or not all(1 <= int(side) <= MAX_GRID_SIDE for side in match.groups()):
        raise InputError(
            f"--grid is '{grid}'. Give columns and rows from 1 to {MAX_GRID_SIDE}, as in 4x4."
        )
    if output and output.suffix.lower() not in (".png", SUFFIX):
        raise InputError(f"-o writes a .png heatmap or a {SUFFIX} capture, not '{output.name}'.")
    check_arguments(seconds, output)
    options = TilesOptions(pass_name, int(match[1]), int(match[2]), seconds, previews=False)
    as_map = output is not None and output.suffix.lower() == ".png"
    if as_map:
        from webapp.host.output.heatmap import MAP_SIDE, save_heatmap

        options = dataclasses.replace(options, picture_side=MAP_SIDE)
    with scene_session(browser, stock_clock=stock_clock) as session:
        recorder = replay(session, scene, pixels, TILES, options)
    result = codec.decode(TilesResult, recorder.measurements[0].data, TILES)
    # Saved first, so that a closed pipe does not lose it; printed even if the saving fails.
    try:
        if output and as_map:
            save_heatmap(result, output)
        elif output:
            save(recorder, output)
    finally:
        if as_json:
            print(json.dumps(tiles_json(recorder, result), indent=2))
        else:
            print_tiles(recorder, result)
