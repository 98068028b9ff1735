"""`gpulens draws`"""

from pathlib import Path
from typing import Annotated

from webapp.host.cli import options
from webapp.host.cli.flags import BrowserFlags, parse_setup
from webapp.host.output.terminal import show, show_json


def draws(
    target: options.SceneArgument,
    pass_name: options.PassOption = None,
    output: Annotated[Path | None, options.output_file("Also save a capture.")] = None,
    seconds: options.ReplaySecondsOption = None,
    size: options.SizeOption = None,
    *,
    browser: BrowserFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Time every draw and dispatch of a scene, by replaying a frozen frame."""
    from pyengine.capture.draws import DRAWS, DrawsOptions, DrawsResult
    from webapp.host.output.replay_json import draws_json
    from webapp.host.sources.target import parse_target
    from webapp.host.tasks.captures import check_output, save
    from webapp.host.tasks.replay import replay
    from webapp.present.draws import sections

    parsed = parse_target(target)
    setup = parse_setup([parsed], browser, size)
    options.check_seconds(seconds)
    check_output(output)
    recorder, result = replay(parsed, setup, DRAWS, DrawsOptions(pass_name, seconds), DrawsResult)
    # Saved first, so that a closed pipe does not lose it; printed even if the saving fails.
    try:
        if output:
            save(recorder, output)
    finally:
        if as_json:
            show_json(draws_json(recorder, result))
        else:
            show(sections(recorder, result))
