"""`gpulens mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from gpulens._errors import InputError
from gpulens._options import Options


def mcp(
    folder: Annotated[
        str, typer.Option(metavar="DIR", help="The only folder that tools read from and write in.")
    ] = ".",
    *,
    options: Options,
) -> None:
    """Serve the measurements to a coding agent, by the Model Context Protocol.

    The client starts this command, and talks to it on standard input and output. The options of
    the browser and the page hold for every call.
    """
    try:
        from gpulens._mcp.server import serve
    except ImportError as error:
        # An older SDK lacks some of the names.
        if (error.name or "").partition(".")[0] not in ("anyio", "mcp"):
            raise
        raise InputError(
            "`gpulens mcp` needs version 2 of the MCP SDK, which the extra `gpulens[mcp]` brings. "
            "Install GPU Lens again with it, as in: uv tool install --force '.[mcp]'. "
            "In a virtual environment, run: pip install 'mcp>=2.4,<3'"
        ) from None
    serve(Path(folder).expanduser(), options)
