"""The tools' parameters and their schemas, made from the options that every client shares."""

import dataclasses
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gpulens._options import Options, declared
from pyengine.measurements.registry import Entry

#: The options that a caller may give. Others, such as a browser's path or profile, steps or an
#: expression, could run a program or write anywhere: only whoever starts the server gives those.
_FOR_CALLERS = (
    *("gpu", "stock_clock", "size", "root"),
    *("viewport", "timeout", "time_steps", "wait_for_selector"),
)


class Parameter(NamedTuple):
    """One argument of a tool. The API checks its value."""

    kind: Any
    help: str
    is_required: bool = False
    #: Whether it is a page, a scene or a capture.
    is_target: bool = False


def target(help: str = "A URL, an .html file or a folder, or a demo scene's name.") -> Parameter:
    """Returns the parameter for something to measure."""
    return Parameter(str, help, is_required=True, is_target=True)


def of_group(group: type) -> dict[str, Parameter]:
    """Returns the parameters for a class of `gpulens._options`."""
    return {
        name: _parameter(kind, about.text, about.metavar)
        for name, (kind, about) in declared(group).items()
    }


def for_callers(fixed: Mapping[str, object]) -> dict[str, Parameter]:
    """Returns the page's and the browser's options that are left open by the server's own."""
    every = of_group(Options)
    return {name: every[name] for name in _FOR_CALLERS if name not in fixed}


def of_measurement(entry: Entry) -> dict[str, Parameter]:
    """Returns the parameters that a measurement declares."""
    return {
        name: _parameter(kind, flag.help, flag.metavar, default is dataclasses.MISSING)
        for name, (flag, kind, default) in entry.options_type.offered().items()
    }


def _parameter(kind: Any, help: str, metavar: str | None, is_required: bool = False) -> Parameter:
    if kind == tuple[int, int]:
        kind = str
    elif typing.get_origin(kind) is Sequence:
        kind = list[str]
    # A plain word in capitals, such as NAME, shows no form.
    if metavar and not (metavar.isalpha() and metavar.isupper()):
        help += f" Written as in {metavar}."
    return Parameter(kind, help, is_required)


def schema(parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """Returns the JSON Schema of a tool's arguments, with no `$ref`: few clients follow one."""

    def described(parameter: Parameter) -> dict[str, Any]:
        found = msgspec.json.schema(str if parameter.kind is Path else parameter.kind)
        found = found["$defs"].popitem()[1] if "$ref" in found else found
        typed = {"type": "string"} if "enum" in found else {}
        return typed | found | {"description": parameter.help}

    return {
        "type": "object",
        "properties": {name: described(each) for name, each in parameters.items()},
        "required": [name for name, each in parameters.items() if each.is_required],
        "additionalProperties": False,
    }
