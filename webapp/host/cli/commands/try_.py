"""`gpulens try`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli import options
from webapp.host.cli.requests import ReplayFlags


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
        options.output_file("A .png of what changed, an .html report, or else a capture."),
    ] = None,
    *,
    flags: ReplayFlags,
    as_json: options.JsonOption = False,
) -> None:
    """Run an edited shader against the original, on the same frame."""
    from pyengine.capture.lines import TRY, TryOptions, TryResult
    from webapp.host.output.deliver import deliver
    from webapp.host.output.difference_map import save_difference_map
    from webapp.host.output.replay_json import try_json
    from webapp.host.output.sheet import MAP_SIDE, is_png
    from webapp.host.sources.page import PageOptions
    from webapp.host.sources.target import SceneTarget, parse_target
    from webapp.host.tasks.replay import replay
    from webapp.host.tasks.shader_files import name_and_file, read_shader
    from webapp.present.lines import try_sections

    # The limit on an edit that hangs holds for a scene too, which takes no other page option.
    given = flags.page.timeout
    timeout_s = (PageOptions() if given is None else PageOptions(timeout_s=given)).timeout_s
    if isinstance(parse_target(target), SceneTarget):
        flags = replace(flags, page=replace(flags.page, timeout=None))
    parsed, setup = flags.parse(target, output)
    name, file = name_and_file(shader, output)
    side = None if output is None else MAP_SIDE if is_png(output) else MAP_SIDE // 2
    asked = TryOptions(name, read_shader(file), str(file), flags.seconds, side, timeout_s)
    replayed = replay(parsed, setup, TRY, asked, TryResult)
    deliver(
        replayed, output, try_json if as_json else None, try_sections, {".png": save_difference_map}
    )
