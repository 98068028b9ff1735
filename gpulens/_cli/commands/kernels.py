"""`gpulens kernels`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli import options
from gpulens._cli.requests import ReplayFlags


def kernels(
    target: options.TargetArgument,
    run: options.RunOption = None,
    shapes: Annotated[
        bool,
        typer.Option("--shapes", help="Open each kernel into pipelines, workgroups and bytes."),
    ] = False,
    output: Annotated[
        Path | None, options.output_file("An .html report, or a capture with the result.")
    ] = None,
    *,
    force: options.ForceOption = False,
    flags: ReplayFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Time each compute kernel of one run or frame, such as a model's operators."""
    from gpulens._cli.outputs import input_files, parse_output
    from gpulens._output.deliver import deliver
    from gpulens._output.formats import REPLAY_FORMATS
    from gpulens._output.replay_json import kernels_json
    from gpulens._tasks.kernels import time_kernels
    from pyengine.measurements.kernels.saved import KernelsOptions
    from pyengine.measurements.kernels.wording import sections

    parsed, setup = flags.parse(target, run)
    inputs = input_files([parsed], setup.page.steps)
    destination = parse_output(output, REPLAY_FORMATS, force, inputs)
    replayed = time_kernels(parsed, setup, KernelsOptions(run or None, flags.seconds))
    deliver(
        replayed, destination, kernels_json if as_json else None, partial(sections, opened=shapes)
    )
