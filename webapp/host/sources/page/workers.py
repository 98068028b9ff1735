"""Keeps a worker from getting its device before the probe is in.

Playwright lets every new worker run at once, so the probe races the worker's script. The gate, one
line added to that script on its way in, makes the order certain. The script keeps its URL.
"""

import base64
import functools
import re
from pathlib import Path

from webapp.host.sources.page.devtools import Params, TargetChannel

#: The browser files a worker's own script under "Other", and every other script under "Script".
WORKER_SCRIPTS = [{"resourceType": "Other", "requestStage": "Response"}]

# What has to stay at the very start of a script: a byte order mark, a #! line and "use strict".
_PROLOGUE = re.compile(
    rb"""(?:\xef\xbb\xbf)? (?:\#![^\n]*\n)?
    (?: (?: \s | //[^\n]*\n | /\*.*?\*/ )*+ (?:"use\ strict"|'use\ strict') )?""",
    re.VERBOSE | re.DOTALL,
)
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")
_ABOUT_THE_OLD_BODY = {"content-length", "content-encoding"}


@functools.cache
def gate_line() -> str:
    lines = Path(__file__).with_name("gate.js").read_text(encoding="utf-8").splitlines()
    return ";" + " ".join(line.strip() for line in lines if not line.startswith("//"))


def with_gate(script: bytes) -> bytes:
    if script.startswith(_UTF_16):
        return script
    prologue = _PROLOGUE.match(script)
    end = prologue.end() if prologue else 0
    return script[:end] + gate_line().encode() + script[end:]


def answer_paused_request(session: TargetChannel, request: Params) -> None:
    """Add the gate if the response is a script, and let anything else through as it is."""
    identity = request["requestId"]
    headers = request.get("responseHeaders", [])
    kind = next((h["value"] for h in headers if h["name"].lower() == "content-type"), "")

    def fulfil(result: Params) -> None:
        if "body" not in result:
            session.send("Fetch.continueRequest", requestId=identity)
            return
        body = result["body"]
        script = base64.b64decode(body) if result["base64Encoded"] else body.encode()
        session.send(
            "Fetch.fulfillRequest",
            requestId=identity,
            responseCode=200,
            responseHeaders=[h for h in headers if h["name"].lower() not in _ABOUT_THE_OLD_BODY],
            body=base64.b64encode(with_gate(script)).decode(),
        )

    if request.get("responseStatusCode") == 200 and "script" in kind.lower():
        session.send("Fetch.getResponseBody", fulfil, requestId=identity)
    else:
        fulfil({})
