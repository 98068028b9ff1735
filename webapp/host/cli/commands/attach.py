"""`gpulens attach`"""

from pathlib import Path
from typing import Annotated

import typer

from webapp.host.cli import page_options
from webapp.host.cli.options import BrowserOption
from webapp.host.errors import InputError


def attach(
    target: Annotated[
        str, typer.Argument(metavar="TARGET", help="A web page: URL, .html file or folder.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Save the latest frames at the end."),
    ] = None,
    browser: BrowserOption = None,
    root: page_options.RootOption = None,
    viewport: page_options.ViewportOption = None,
    profile: page_options.ProfileOption = None,
    wait_for_selector: page_options.WaitForSelectorOption = None,
    wait_for_expression: page_options.WaitForExpressionOption = None,
    steps: page_options.StepsOption = None,
    timeout: page_options.TimeoutOption = None,
    headless: Annotated[bool, typer.Option("--headless", hidden=True)] = False,
) -> None:
    """Open a web page and the live dashboard, side by side."""
    from webapp.host.browser.launch import BrowserOptions
    from webapp.host.sources.target import SceneTarget, parse_target
    from webapp.host.tasks.attach import attach_page

    parsed = parse_target(target)
    if isinstance(parsed, SceneTarget):
        raise InputError(
            f"{parsed.name} is a scene, and attach is for web pages. Run `gpulens serve` for it."
        )
    flags = page_options.PageFlags(
        root, viewport, wait_for_selector, wait_for_expression, steps, timeout, profile
    )
    launch = BrowserOptions(path=browser, headless=headless, profile=profile)
    attach_page(parsed.location, flags.parse(), launch, output)
