"""The frames of a page's call stacks, as the browser gives them and after source maps."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from pyengine.capture.location import CodeLocation

_LONGEST_LINE = 2000
_POSITION = re.compile(r":(?:(\d{1,9}):(\d{1,9})|wasm-function\[\d+\]:0x([0-9a-f]{1,8}))\)?$")
# V8 writes `at async new Flock.update [as step] (URL:1:2)`, and the others `async*update@URL:1:2`.
_V8_CALL = re.compile(r"\s*at (?:async )?(?:new )?(?:(.*?)(?: \[as .*?\])? \()?(.*)")
_OTHER_CALL = re.compile(r"(?:async\*)?([^@]*)@(.*)")


@dataclass(frozen=True, slots=True)
class StackFrame:
    """A place in a script as the browser ran it. Line and column count from 1."""

    url: str
    line: int
    column: int
    function: str = ""
    #: V8's id of the script, where it is known. It tells scripts with no address from native code.
    script: str = ""

    @classmethod
    def from_devtools(cls, frame: Mapping[str, Any]) -> Self:
        """Returns the frame of a `callFrame` of V8's profilers, which counts from 0."""
        line, column = frame.get("lineNumber", -1) + 1, frame.get("columnNumber", -1) + 1
        script = str(frame.get("scriptId", ""))
        return cls(frame.get("url", ""), line, column, frame.get("functionName", ""), script)


class Origin(StrEnum):
    """Whose code a frame is."""

    OWN = "own"
    LIBRARY = "library"
    PROBE = "probe"
    #: The browser's, such as a WebGPU method or the garbage collector.
    NATIVE = "native"


@dataclass(frozen=True, slots=True)
class LocatedFrame:
    """A frame after source maps."""

    location: CodeLocation
    origin: Origin

    @property
    def own(self) -> bool:
        """Whether the frame is in the user's own code."""
        return self.origin is Origin.OWN


def parse_stack(text: str) -> tuple[StackFrame, ...]:
    """Returns the frames of an `Error.stack` that have a position, innermost first."""
    frames = []
    for line in text.splitlines():
        position = _POSITION.search(line[-40:])
        if not position or len(line) > _LONGEST_LINE:
            continue
        call = line.removesuffix(position[0])
        if found := _V8_CALL.fullmatch(call) or _OTHER_CALL.fullmatch(call):
            name = (found[1] or "").rpartition(".")[2]
            name = "" if "<" in name else name
            # The position of `eval at f (URL:1:2), <anonymous>:3:4` is in text with no address.
            url = "" if found[2].startswith(("eval at ", "<anonymous>")) else found[2]
            if position[3]:
                frames.append(StackFrame(url, 1, int(position[3], 16) + 1, name))
            else:
                frames.append(StackFrame(url, int(position[1]), int(position[2]), name))
    return tuple(frames)
