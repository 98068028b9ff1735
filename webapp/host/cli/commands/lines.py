"""`gpulens lines`"""

from pathlib import Path
from typing import Annotated

import typer

from pyengine.capture.lines import LINES, LinesOptions, LinesResult, Stage
from webapp.host.cli import options
from webapp.host.cli.requests import ReplayFlags


def lines(
    target: options.TargetArgument,
    pass_name: options.PassOption = None,
    draw: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A draw, dispatch, group or pipeline, as `draws` names it. By default, the "
            "costliest.",
        ),
    ] = None,
    stage: Annotated[
        Stage | None, typer.Option(case_sensitive=False, help="By default, the costlier.")
    ] = None,
    output: Annotated[
        Path | None,
        options.output_file("A .wgsl of the shader, to edit, an .html report, or else a capture."),
    ] = None,
    *,
    flags: ReplayFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Time each statement of the costliest shader, or of a chosen one."""
    from webapp.host.output.deliver import deliver
    from webapp.host.output.replay_json import lines_json
    from webapp.host.tasks.replay import replay
    from webapp.host.tasks.shader_files import save_shader
    from webapp.present.lines import sections

    parsed, setup = flags.parse(target, output)
    asked = LinesOptions(pass_name, draw, stage, flags.seconds)
    replayed = replay(parsed, setup, LINES, asked, LinesResult)
    deliver(replayed, output, lines_json if as_json else None, sections, {".wgsl": save_shader})
