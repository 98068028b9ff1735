"""`gpulens attach`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli.options import ForceOption, SampleOption, output_file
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
    from gpulens._output.deliver import rescue_recording, save_recording
    from gpulens._output.destination import choose_destination, input_files
    from gpulens._output.formats import RECORDING_FORMATS
    from gpulens._requests.attach import AttachRequest

    request = AttachRequest(target, {**browser, **page}, sample=sample, headless=headless)
    inputs = input_files([request.target], request.setup.page.steps)
    destination = choose_destination(output, RECORDING_FORMATS, force, inputs) if output else None
    request.run(
        partial(save_recording, output=destination) if destination else None, rescue_recording
    )
