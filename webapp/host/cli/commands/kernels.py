"""`gpulens kernels`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli import options
from webapp.host.cli.requests import ReplayFlags


def kernels(
    target: options.TargetArgument,
    run: options.RunOption = None,
    shapes: Annotated[
        bool,
        typer.Option("--shapes", help="Open each kernel into pipelines, workgroups and bytes."),
    ] = False,
    output: Annotated[
        Path | None, options.output_file("An .html report, or else a capture with the result.")
    ] = None,
    *,
    flags: ReplayFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Time each compute kernel of one run or frame, such as a model's operators."""
    from pyengine.capture.kernels import KernelsOptions
    from webapp.host.output.deliver import deliver
    from webapp.host.output.replay_json import kernels_json
    from webapp.host.tasks.kernels import time_kernels
    from webapp.present.kernels import sections

    parsed, setup = flags.parse(target, output, run)
    replayed = time_kernels(parsed, setup, KernelsOptions(run or None, flags.seconds))
    deliver(replayed, output, kernels_json if as_json else None, partial(sections, opened=shapes))
