"""The options of the commands that open a web page."""

from pathlib import Path
from typing import Annotated

import typer

RootOption = Annotated[
    Path | None,
    typer.Option(
        "--root", metavar="DIR", help="The folder to serve, if a local page reaches out of its own."
    ),
]
ViewportOption = Annotated[
    str | None,
    typer.Option("--viewport", metavar="WxH", help="A page's window, in CSS pixels."),
]
ProfileOption = Annotated[
    Path | None,
    typer.Option("--profile", metavar="DIR", help="Keep a page's cookies and storage here."),
]
WaitForSelectorOption = Annotated[
    str | None,
    typer.Option("--wait-for-selector", metavar="CSS", help="Start once the page has this."),
]
WaitForExpressionOption = Annotated[
    str | None,
    typer.Option(
        "--wait-for-expression", metavar="JS", help="Start once this is true in the page."
    ),
]
StepsOption = Annotated[
    Path | None,
    typer.Option("--steps", metavar="FILE.py", help="Playwright steps to run on the page first."),
]
TimeoutOption = Annotated[
    float | None,
    typer.Option(
        "--timeout", metavar="S", help="How long to wait for a page to load, or for its next frame."
    ),
]
