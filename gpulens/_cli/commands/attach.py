"""`gpulens attach`"""

import dataclasses
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli.options import ForceOption, SampleOption, output_file
from gpulens._errors import InputError
from gpulens._options import OptionsForBrowser, OptionsForPage


def attach(
    target: Annotated[
        str, typer.Argument(metavar="TARGET", help="A web page: URL, .html file or folder.")
    ],
    *,
    output: Annotated[Path | None, output_file("Save the frames at the end.")] = None,
    sample: SampleOption = None,
    force: ForceOption = False,
    browser: OptionsForBrowser,
    page: OptionsForPage,
    headless: Annotated[bool, typer.Option("--headless", hidden=True)] = False,
) -> None:
    """Open a web page and the live dashboard, side by side."""
    from gpulens._cli.outputs import input_files, parse_output
    from gpulens._output.deliver import rescue_recording, save_recording
    from gpulens._output.formats import RECORDING_FORMATS
    from gpulens._sources.target import SceneTarget, parse_target
    from gpulens._tasks.attach import attach_page
    from gpulens._tasks.setup import setup_for

    parsed = parse_target(target)
    if isinstance(parsed, SceneTarget):
        raise InputError(
            f"{parsed.name} is a scene, and attach is for web pages. Run `gpulens serve` for it."
        )
    setup = setup_for([parsed], {**browser, **page})
    inputs = input_files([parsed], setup.page.steps)
    destination = parse_output(output, RECORDING_FORMATS, force, inputs)
    save = partial(save_recording, output=destination) if destination else None
    launch = dataclasses.replace(setup.browser, headless=headless)
    attach_page(parsed, dataclasses.replace(setup, browser=launch), save, rescue_recording, sample)
