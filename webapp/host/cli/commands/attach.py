"""`gpulens attach`"""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli.flags import BrowserFlags, PageFlags, parse_setup
from webapp.host.cli.options import output_file
from webapp.host.errors import InputError


def attach(
    target: Annotated[
        str, typer.Argument(metavar="TARGET", help="A web page: URL, .html file or folder.")
    ],
    *,
    output: Annotated[Path | None, output_file("Save the latest frames at the end.")] = None,
    browser: BrowserFlags,
    page: PageFlags,
    headless: Annotated[bool, typer.Option("--headless", hidden=True)] = False,
) -> None:
    """Open a web page and the live dashboard, side by side."""
    from webapp.host.output.files import check_not_measured
    from webapp.host.sources.target import SceneTarget, parse_target
    from webapp.host.tasks.attach import attach_page

    parsed = parse_target(target)
    if isinstance(parsed, SceneTarget):
        raise InputError(
            f"{parsed.name} is a scene, and attach is for web pages. Run `gpulens serve` for it."
        )
    check_not_measured(output, [str(parsed)])
    setup = parse_setup([parsed], browser, page=page)
    launch = dataclasses.replace(setup.browser, headless=headless)
    attach_page(parsed, dataclasses.replace(setup, browser=launch), output)
