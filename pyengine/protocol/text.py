"""Converts reports and commands to and from JSON text."""

import typing
from typing import Any

from pyengine.capture import codec
from pyengine.capture.block import decode_block, encode_block
from pyengine.protocol.commands import Command
from pyengine.protocol.reports import DraftFrames, Frames, Report

MAX_MESSAGE_CHARACTERS = 64 * 2**20

_REPORTS = {cls.__name__: cls for cls in Report.__subclasses__()}
_COMMANDS = {cls.__name__: cls for cls in Command.__subclasses__()}


def encode_message(message: Report | Command) -> str:
    """Returns a report or a command as JSON text."""
    if isinstance(message, Frames | DraftFrames):
        body = {"stream": message.stream, "frames": encode_block(message.frames)}
    else:
        body = codec.encode(message)
    return codec.dump_json({"kind": type(message).__name__, **body})


def decode_report(text: str) -> Report:
    """Returns the report in JSON text. Raises `DecodeError`, and nothing else, if none is."""
    return typing.cast(Report, _decode(text, _REPORTS))


def decode_command(text: str) -> Command:
    """Returns the command in JSON text. Raises `DecodeError` if there is none."""
    return typing.cast(Command, _decode(text, _COMMANDS))


def _decode(text: str, kinds: dict[str, Any]) -> object:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise codec.DecodeError(f"a message is over {MAX_MESSAGE_CHARACTERS:,} characters long")
    data = codec.parse_json(text)
    if not isinstance(data, dict):
        raise codec.mismatch("a message", "an object", data)
    kind = codec.decode(str, data.get("kind"), "a message's kind")
    if kind not in kinds:
        raise codec.mismatch("a message's kind", f"one of {', '.join(kinds)}", kind)
    if kinds[kind] in (Frames, DraftFrames):
        stream = codec.decode(str, data.get("stream"), f"{kind}.stream")
        return kinds[kind](stream, decode_block(data.get("frames"), f"{kind}.frames"))
    return codec.decode(kinds[kind], data, kind)
