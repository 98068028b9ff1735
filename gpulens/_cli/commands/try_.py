"""`gpulens try`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli import options
from gpulens._cli.requests import ReplayFlags


def try_(
    target: options.TargetArgument,
    shader: Annotated[
        str,
        typer.Option(
            metavar="NAME=FILE.wgsl",
            help="A shader, as `lines` names it, and the file to run in its place.",
            show_default=False,
        ),
    ],
    output: Annotated[
        Path | None,
        options.output_file("A .png of what changed, an .html report, or a capture."),
    ] = None,
    *,
    force: options.ForceOption = False,
    flags: ReplayFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Run an edited shader against the original, on the same frame."""
    from gpulens._cli.outputs import input_files, parse_output
    from gpulens._output.deliver import deliver
    from gpulens._output.difference_map import save_difference_map
    from gpulens._output.formats import REPLAY_FORMATS, Format
    from gpulens._output.replay_json import try_json
    from gpulens._output.sheet import MAP_SIDE
    from gpulens._sources.page import PageOptions
    from gpulens._sources.target import SceneTarget, parse_target
    from gpulens._tasks.replay import replay
    from gpulens._tasks.shader_files import name_and_file, read_shader
    from pyengine.measurements.lines.saved import TRY, TryOptions, TryResult
    from pyengine.measurements.lines.wording import try_sections

    # The limit on an edit that hangs holds for a scene too, which takes no other page option.
    given = flags.options.get("timeout")
    timeout_s = (PageOptions() if given is None else PageOptions(timeout_s=given)).timeout_s
    if isinstance(parse_target(target), SceneTarget):
        flags = replace(flags, options={**flags.options, "timeout": None})
    parsed, setup = flags.parse(target)
    name, file = name_and_file(shader)
    inputs = input_files([parsed], setup.page.steps) | {file: "the shader"}
    destination = parse_output(output, (*REPLAY_FORMATS, Format.PNG), force, inputs)
    side = None
    if destination:
        side = MAP_SIDE if destination.format is Format.PNG else MAP_SIDE // 2
    asked = TryOptions(name, read_shader(file), str(file), flags.seconds, side, timeout_s)
    replayed = replay(parsed, setup, TRY, asked, TryResult)
    deliver(
        replayed,
        destination,
        try_json if as_json else None,
        try_sections,
        {Format.PNG: save_difference_map},
    )
