"""`gpulens build`"""

from pathlib import Path
from typing import Annotated

import typer

from gpulens._cli.options import ForceOption
from gpulens._output.terminal import show_line


def build(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder, or an earlier build.")
    ],
    force: ForceOption = False,
) -> None:
    """Write a static site that works from any file server, under any path."""
    from gpulens._site import build_site

    build_site(folder, force=force)
    show_line(f"Built {folder}. Serve it over HTTPS, or from localhost.")
