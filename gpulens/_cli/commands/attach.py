"""`gpulens attach`"""

import dataclasses
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli.flags import BrowserFlags, PageFlags, parse_setup
from gpulens._cli.options import ForceOption, output_file
from gpulens._failures import InputError


def attach(
    target: Annotated[
        str, typer.Argument(metavar="TARGET", help="A web page: URL, .html file or folder.")
    ],
    *,
    output: Annotated[Path | None, output_file("Save the latest frames at the end.")] = None,
    force: ForceOption = False,
    browser: BrowserFlags,
    page: PageFlags,
    headless: Annotated[bool, typer.Option("--headless", hidden=True)] = False,
) -> None:
    """Open a web page and the live dashboard, side by side."""
    from gpulens._cli.outputs import input_files, parse_output
    from gpulens._output.deliver import rescue_recording, save_recording
    from gpulens._output.formats import RECORDING_FORMATS
    from gpulens._sources.target import SceneTarget, parse_target
    from gpulens._tasks.attach import attach_page

    parsed = parse_target(target)
    if isinstance(parsed, SceneTarget):
        raise InputError(
            f"{parsed.name} is a scene, and attach is for web pages. Run `gpulens serve` for it."
        )
    destination = parse_output(output, RECORDING_FORMATS, force, input_files([parsed], page.steps))
    save = partial(save_recording, output=destination) if destination else None
    setup = parse_setup([parsed], browser, page=page)
    launch = dataclasses.replace(setup.browser, headless=headless)
    attach_page(parsed, dataclasses.replace(setup, browser=launch), save, rescue_recording)
