"""`gpulens draws`"""

import json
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


def draws(
    target: SceneArgument,
    pass_name: PassOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Also save a capture.")
    ] = None,
    seconds: SecondsOption = None,
    size: SizeOption = None,
    browser: BrowserOption = None,
    stock_clock: StockClockOption = False,
    as_json: JsonOption = False,
) -> None:
    """Time every draw and dispatch of a scene, by replaying a frozen frame."""
    from pyengine.capture import codec
    from pyengine.capture.draws import DRAWS, DrawsOptions, DrawsResult
    from webapp.host.output.draws_table import draws_json, print_draws
    from webapp.host.sources.scene.source import scene_session
    from webapp.host.tasks.replay import check_arguments, replay, save, scene_target

    scene, pixels = scene_target(target, "draws"), parse_size(size)
    check_arguments(seconds, output)
    with scene_session(browser, stock_clock=stock_clock) as session:
        recorder = replay(session, scene, pixels, DRAWS, DrawsOptions(pass_name, seconds))
    result = codec.decode(DrawsResult, recorder.measurements[0].data, DRAWS)
    # Saved first, so that a closed pipe does not lose it; printed even if the saving fails.
    try:
        if output:
            save(recorder, output)
    finally:
        if as_json:
            print(json.dumps(draws_json(recorder, result), indent=2))
        else:
            print_draws(recorder, result)
