"""`gpulens kernels`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli import options
from webapp.host.cli.flags import BrowserFlags, PageFlags, parse_setup


def kernels(
    target: options.TargetArgument,
    run: options.RunOption = None,
    shapes: Annotated[
        bool,
        typer.Option("--shapes", help="Open each kernel into pipelines, workgroups and bytes."),
    ] = False,
    output: Annotated[Path | None, options.output_file("A capture with the result.")] = None,
    seconds: options.ReplaySecondsOption = None,
    size: options.SizeOption = None,
    *,
    browser: BrowserFlags,
    page: PageFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Time each compute kernel of one run or frame, such as a model's operators."""
    from pyengine.capture.kernels import KernelsOptions
    from webapp.host.output.deliver import deliver
    from webapp.host.output.replay_json import kernels_json
    from webapp.host.sources.target import SceneTarget, parse_target
    from webapp.host.tasks.captures import check_output
    from webapp.host.tasks.kernels import time_kernels
    from webapp.present.kernels import sections

    parsed = parse_target(target)
    if isinstance(parsed, SceneTarget):
        options.refuse({"--run": run}, f"is for web pages, and {parsed.name} is a scene")
    setup = parse_setup([parsed], browser, size, page)
    options.check_seconds(seconds)
    check_output(output)
    replayed = time_kernels(parsed, setup, KernelsOptions(run or None, seconds))
    deliver(replayed, output, kernels_json if as_json else None, partial(sections, opened=shapes))
