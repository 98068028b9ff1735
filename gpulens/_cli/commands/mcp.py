"""`gpulens mcp`."""

import importlib.util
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
    if importlib.util.find_spec("mcp") is None:
        raise InputError(
            "`gpulens mcp` needs the MCP SDK, which the extra `gpulens[mcp]` brings. "
            "Install it with: pip install 'mcp>=2.4,<3'"
        )
    from gpulens._mcp.server import serve

    serve(Path(folder).expanduser(), options)
