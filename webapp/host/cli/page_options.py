"""The options of the commands that open a web page."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from webapp.host.cli.options import parse_size

if TYPE_CHECKING:
    from webapp.host.sources.page import PageOptions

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


class PageFlags(NamedTuple):
    """Those options as they were typed. None is one that was not given."""

    root: Path | None
    viewport: str | None
    wait_for_selector: str | None
    wait_for_expression: str | None
    steps: Path | None
    timeout: float | None
    profile: Path | None = None

    def by_flag(self) -> dict[str, object]:
        return {f"--{name.replace('_', '-')}": value for name, value in self._asdict().items()}

    def parse(self) -> "PageOptions":
        from webapp.host.sources.page import PageOptions

        return PageOptions(
            root=self.root,
            viewport=parse_size(self.viewport, "--viewport"),
            profile=self.profile,
            wait_for_selector=self.wait_for_selector,
            wait_for_expression=self.wait_for_expression,
            steps=self.steps,
            timeout_s=PageOptions().timeout_s if self.timeout is None else self.timeout,
        )
