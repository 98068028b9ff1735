"""Puts an error in terms of the user's own files and lines."""

import re
import traceback
from collections.abc import Iterable

# Each version of a user's files is unpacked in a temporary folder with this in its name.
FOLDER_PREFIX = "gpulens-scene-"
_FOLDER = re.compile(rf"""[^\s"'(]*{FOLDER_PREFIX}\w+[/\\]""")

#: A file's name, and a line in it.
Place = tuple[str, int | None]


class UserCodeError(Exception):
    """A fault in a user's files, already in the words to show."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


def own_place(places: Iterable[Place]) -> str:
    """Returns the first place in a user's file, as `file, line n`. Empty if none is."""
    for file, line in places:
        if FOLDER_PREFIX in file:
            return f"{file.partition(FOLDER_PREFIX)[2].partition('/')[2]}, line {line or 1}"
    return ""


def build_place(scene: type | None) -> str:
    """Returns the place of the scene's `build`, for a fault with no line of its own."""
    code = getattr(getattr(scene, "build", None), "__code__", None)
    return own_place([(code.co_filename, code.co_firstlineno)]) if code else ""


def locate(error: BaseException) -> tuple[str, str]:
    """Returns an error's innermost place in a user's files, if any, and its reason."""
    stack = traceback.extract_tb(error.__traceback__)
    places: list[Place] = [(frame.filename, frame.lineno) for frame in stack]
    if isinstance(error, SyntaxError):
        return own_place([(error.filename or "", error.lineno), *reversed(places)]), error.msg
    return own_place(reversed(places)), _FOLDER.sub("", str(error))


def describe(error: BaseException, lead: str, scene: type | None = None) -> tuple[str, str]:
    """A message and a traceback. The message starts with the user's line, or else with `lead`."""
    if isinstance(error, UserCodeError):
        return str(error), error.detail
    trace = traceback.TracebackException.from_exception(error)
    place, reason = locate(error)
    if place := place or build_place(scene):
        lead = f"{place}: "
        while trace.stack and FOLDER_PREFIX not in trace.stack[0].filename:
            del trace.stack[0]
        if isinstance(error, ModuleNotFoundError):
            reason += ". Put it beside the scene, or name its package in a `# /// script` block."
    message = f"{lead}{type(error).__name__}" + (f": {reason}" if reason else "")
    return message, _FOLDER.sub("", "".join(trace.format()))
