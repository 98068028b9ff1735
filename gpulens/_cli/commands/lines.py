"""`gpulens lines`"""

from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli import options
from gpulens._cli.requests import ReplayFlags
from pyengine.measurements.lines.saved import LINES, LinesOptions, LinesResult, Stage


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
        options.output_file("A .wgsl of the shader, to edit, an .html report, or a capture."),
    ] = None,
    *,
    force: options.ForceOption = False,
    flags: ReplayFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Time each statement of the costliest shader, or of a chosen one."""
    from gpulens._cli.outputs import input_files, parse_output
    from gpulens._output.deliver import deliver
    from gpulens._output.formats import REPLAY_FORMATS, Format
    from gpulens._output.replay_json import lines_json
    from gpulens._output.shader import save_shader
    from gpulens._tasks.replay import replay
    from pyengine.measurements.lines.wording import sections

    parsed, setup = flags.parse(target)
    inputs = input_files([parsed], setup.page.steps)
    destination = parse_output(output, (*REPLAY_FORMATS, Format.WGSL), force, inputs)
    asked = LinesOptions(pass_name, draw, stage, flags.seconds)
    replayed = replay(parsed, setup, LINES, asked, LinesResult)
    deliver(
        replayed, destination, lines_json if as_json else None, sections, {Format.WGSL: save_shader}
    )
