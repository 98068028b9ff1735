"""WebGPU calls that are listed once, and then cost one crossing to JavaScript in each frame."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyengine.gpu import bridge
from pyengine.gpu.bridge import Js


class CallList:
    """Stands in for an encoder, and lists the calls that are made on it."""

    def __init__(self) -> None:
        self.calls: list[tuple[str, tuple[Any, ...]]] = []

    def __getattr__(self, method: str) -> Callable[..., None]:
        return lambda *arguments: self.calls.append((method, arguments))


def compute_pass(descriptor: Js, listed: CallList) -> Js:
    """Returns a function that records a compute pass of these calls into an encoder."""
    return _makers().computePass(descriptor, bridge.to_js(listed.calls))


def readback(device: Js, listed: CallList, buffer: Js, size: int, done: Js) -> tuple[Js, Js]:
    """Returns a function that submits these calls and reads the buffer, and the bytes it fills.

    `done` is called once they are filled, or else with the name of the error.
    """
    made = _makers().readback(device, bridge.to_js(listed.calls), buffer, size, done)
    return made.start, made.bytes


@functools.cache
def _makers() -> Js:
    return bridge.evaluate(Path(__file__).with_suffix(".js").read_text(encoding="utf-8"))
