"""`gpulens mcp` as a process, with a real browser."""

import base64
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

COMMAND = [sys.executable, "-m", "gpulens", "mcp", "--gpu", "software"]


@pytest.fixture
def environment(tmp_path, tmp_path_factory):
    shutil.copy(Path(__file__).with_name("water.html"), tmp_path / "index.html")
    temporary = tmp_path_factory.mktemp("t")
    return os.environ | {"PYTHONPATH": str(Path(__file__).parents[3]), "TMPDIR": str(temporary)}


def talk(conversation, folder, environment):
    async def connected():
        arguments = [*COMMAND[1:], "--folder", str(folder)]
        started = StdioServerParameters(command=COMMAND[0], args=arguments, env=environment)
        async with Client(started) as client:
            await conversation(client)

    # The shared browser's event loop may be running in this thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(anyio.run, connected).result()


async def figures(client, answer):
    assert not answer.is_error, answer.content[0].text
    uri = next(each.uri for each in answer.content if each.type == "resource_link")
    return json.loads((await client.read_resource(uri)).contents[0].text)


def profiles(environment):
    """A browser's profile is removed only once its processes have ended."""
    return list(Path(environment["TMPDIR"]).glob("gpulens-profile-*"))


def test_client_finds_a_slow_shader_edits_it_and_proves_the_edit(tmp_path, environment):
    async def conversation(client):
        page = {"target": ".", "seconds": 2}
        answer = await client.call_tool("why", page)
        problems = (await figures(client, answer))["problems"]
        (frame,) = (base64.b64decode(each.data) for each in answer.content if each.type == "image")
        assert Image.open(io.BytesIO(frame)).getpixel((9, 9)) == (51, 102, 255)
        command = next(each["command"] for each in problems if each["kind"] == "fragment")
        draw = re.search(r"gpulens lines .*--draw=(\S+)", command)[1]
        answer = await client.call_tool("lines", page | {"draw": draw})
        listing = await figures(client, answer)
        timed = [each for each in listing["lines"] if each["mean_ms"]]
        costliest = max(timed, key=lambda each: each["mean_ms"])
        text = answer.content[0].text
        line = text.partition("The shader:\n")[2].splitlines()[costliest["line"] - 1]
        edit = {"file": re.search(r"(\S+): a shader", text)[1], "replace": {line: ""}}
        answer = await client.call_tool("try", page | edit | {"shader": listing["shader"]})
        proof = await figures(client, answer)
        assert (proof["verdict"], proof["changed_pixels_pct"]) == ("faster", 0)
        assert [each.mime_type for each in answer.content if each.type == "image"] == ["image/png"]

    talk(conversation, tmp_path, environment)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["gpulens-results", "index.html"]


@pytest.mark.quick("mcp")
def test_cancelled_call_ends_its_browser_and_the_next_one_works(tmp_path, environment):
    async def conversation(client):
        with anyio.CancelScope() as scope:

            async def on_progress(_seconds, _total, message):
                if "%" in message:
                    assert profiles(environment)
                    scope.cancel()

            endless = {"target": ".", "seconds": 300}
            await client.call_tool("record", endless, progress_callback=on_progress)
        assert scope.cancelled_caught
        answer = await client.call_tool("record", {"target": ".", "frames": 3})
        assert (await figures(client, answer))["passes"][0]["name"] == "main"
        assert "record-1.gpulens" in answer.content[0].text and not profiles(environment)

    talk(conversation, tmp_path, environment)


@pytest.mark.parametrize("ending", ["the client leaves", "SIGTERM"])
def test_server_that_ends_during_a_call_leaves_no_browser(tmp_path, environment, ending):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call = {"name": "record", "arguments": {"target": ".", "seconds": 300}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call | {"_meta": {"progressToken": 1}}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(COMMAND, cwd=tmp_path, env=environment, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
        heard = map(json.loads, server.stdout)
        next(each for each in heard if "%" in each.get("params", {}).get("message", ""))
        assert profiles(environment)
        if ending == "SIGTERM":
            server.send_signal(signal.SIGTERM)
        else:
            server.stdin.close()
        assert all(each["jsonrpc"] == "2.0" for each in heard)
        assert server.wait() == (130 if ending == "SIGTERM" else 0)
    assert not profiles(environment)
