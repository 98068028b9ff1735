"""Serves the tools and their saved results on standard input and output."""

import base64
import contextlib
import threading
from collections.abc import Mapping
from concurrent.futures import Future, wait
from importlib.resources import files
from pathlib import Path
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

import pyengine
from gpulens._errors import InputError
from gpulens._mcp import answers
from gpulens._mcp.calls import Calls
from gpulens._mcp.parameters import schema
from gpulens._mcp.tools import Tools
from gpulens._mcp.workspace import Workspace
from gpulens._options import checked

Context = ServerRequestContext[Any]
# On Windows, a wait with no limit does not notice Ctrl-C.
_WAKE_S = 0.2


def make_server(workspace: Workspace, fixed: Mapping[str, object], calls: Calls) -> Server[Any]:
    """Returns the server. `fixed` are the browser's and the page's options for every call."""
    tools = Tools(workspace, fixed)
    hints = types.ToolAnnotations(destructive_hint=False)

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        listed = [
            types.Tool(
                name=name,
                description=tool.summary,
                input_schema=schema(tool.parameters),
                annotations=hints,
            )
            for name, tool in tools.by_name.items()
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: Context, asked: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if asked.name not in tools.by_name:
            known = ", ".join(tools.by_name)
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. They are: {known}.")

        def work() -> types.CallToolResult:
            found = tools.call(asked.name, asked.arguments or {})
            return answers.answer(asked.name, found, workspace)

        async def report(seconds: float, activity: str) -> None:
            await context.session.report_progress(seconds, message=activity)

        try:
            return await calls.run(work, report)
        except Exception as error:
            return answers.failure(error)

    async def list_resources(_: Context, __: object) -> types.ListResourcesResult:
        saved = map(answers.described, workspace.saved().values())
        return types.ListResourcesResult(resources=[*map(types.Resource.model_validate, saved)])

    async def read_resource(
        _: Context, asked: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        path = workspace.saved().get(asked.uri)
        if path is None:
            raise MCPError(types.INVALID_PARAMS, "That is not a result that this server saved.")
        kind, data = answers.media_type(path), path.read_bytes()
        content: types.TextResourceContents | types.BlobResourceContents
        if kind.startswith("text/") or kind.endswith("/json"):
            text = data.decode(errors="replace")
            content = types.TextResourceContents(uri=asked.uri, mime_type=kind, text=text)
        else:
            blob = base64.b64encode(data).decode()
            content = types.BlobResourceContents(uri=asked.uri, mime_type=kind, blob=blob)
        return types.ReadResourceResult(contents=[content])

    return Server(
        "gpulens",
        version=pyengine.__version__,
        instructions=files(__package__).joinpath("instructions.txt").read_text(encoding="utf-8"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_read_resource=read_resource,
    )


def serve(folder: Path, options: Mapping[str, object]) -> None:
    """Serves until the client leaves or Ctrl-C is pressed, and then ends any browser."""
    workspace = Workspace(folder)
    if not workspace.folder.is_dir() or workspace.folder == workspace.folder.parent:
        raise InputError.about("folder", f"is {workspace.folder}. Give your project's folder.")
    # These paths were typed in the folder that is about to be left.
    given = checked(options)
    paths = {name: value for name, value in given.items() if isinstance(value, Path)}
    fixed = given | {k: v.absolute() for k, v in paths.items() if k != "browser" or v.exists()}
    calls, ended = Calls(), Future[None]()
    server = make_server(workspace, fixed, calls)

    async def talk() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    def run() -> None:
        try:
            anyio.run(talk)
            ended.set_result(None)
        except* BrokenPipeError:
            ended.set_result(None)
        except* BaseException as error:
            ended.set_exception(error)

    with contextlib.chdir(workspace.folder), contextlib.closing(calls):
        # The SDK cannot stop while it waits for input, so a signal has to leave its thread behind.
        threading.Thread(target=run, name="gpulens-mcp", daemon=True).start()
        while not wait([ended], _WAKE_S).done:
            pass
        ended.result()
