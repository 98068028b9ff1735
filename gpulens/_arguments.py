"""Python's values, as the command line would hand them on. From there the checks are the same."""

import difflib
import numbers
import os
import typing
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict, TypeVar

from gpulens._cli.flags import OPTION_NAMES, BrowserFlags, PageFlags
from gpulens._errors import InputError
from pyengine.capture.file import StrPath

T = TypeVar("T")
#: As in (1280, 720) or "1280x720".
Pair = tuple[int, int] | str


class Options(TypedDict, total=False):
    """The commands' options for the browser and the target, each under the name of its flag."""

    size: Pair | None
    browser: StrPath | None
    gpu: Literal["fast", "low-power", "software"] | None
    browser_flag: Sequence[str] | None
    stock_clock: bool
    root: StrPath | None
    viewport: Pair | None
    profile: StrPath | None
    wait_for_selector: str | None
    wait_for_expression: str | None
    steps: StrPath | None
    time_steps: bool
    timeout: float | None
    cdp: int | str | None
    reload: bool


class Flags(NamedTuple):
    browser: BrowserFlags
    size: str | None
    page: PageFlags


OPTIONS = ["size", *OPTION_NAMES]
_WANTED: dict[Any, str] = {
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    str: "text",
    Path: "a path",
    list: "a list of text",
}


def flags(options: Mapping[str, object]) -> Flags:
    for name in options:
        if name not in OPTIONS:
            close = difflib.get_close_matches(name, OPTIONS, n=1)
            hint = f"Did you mean `{close[0]}`?" if close else f"They are: {', '.join(OPTIONS)}."
            raise TypeError(f"There is no argument or option `{name}`. {hint}")
    given = {**options, **{name: pair(name, options.get(name)) for name in ("size", "viewport")}}
    if isinstance(given.get("cdp"), int):
        given["cdp"] = str(given["cdp"])
    size = optional("size", given["size"], str)
    return Flags(_group(BrowserFlags, given), size, _group(PageFlags, given))


def _group(group: type[T], given: Mapping[str, object]) -> T:
    values = {}
    for name, hint in typing.get_type_hints(group).items():
        kind = (*typing.get_args(hint), hint)[0]
        value = optional(name, given.get(name), typing.get_origin(kind) or kind)
        # A switch that is off was not given.
        if value is not None and value is not False:
            values[name] = value
    return group(**values)


def optional(name: str, value: object, kind: type[T]) -> T | None:
    return None if value is None else required(name, value, kind)


def required(name: str, value: Any, kind: type[T]) -> T:
    converted = _converted(value, kind)
    if converted is None:
        wanted = _WANTED.get(kind) or f"one of: {', '.join(typing.cast(Iterable[str], kind))}"
        raise InputError(f"`{name}` is {value!r:.80}. Give {wanted}.")
    return typing.cast(T, converted)


def _converted(value: Any, kind: Any) -> object:
    if isinstance(value, bool):
        return value if kind is bool else None
    if kind in (int, float):
        # NumPy's numbers are welcome, and so is 1e3 for a count.
        fits = isinstance(value, numbers.Real) and (kind is float or float(value).is_integer())
        return kind(value) if fits else None
    if kind is Path:
        text = os.fspath(value) if isinstance(value, str | os.PathLike) else None
        # Path.expanduser raises for a name such as "~old.html".
        fits = isinstance(text, str) and "\0" not in text
        return Path(os.path.expanduser(value)) if fits else None  # noqa: PTH111
    if kind is list:
        items = [value] if isinstance(value, str) else value
        fits = isinstance(items, Sequence) and all(isinstance(item, str) for item in items)
        return list(items) if fits else None
    if not isinstance(value, str):
        return None
    if issubclass(kind, Enum):
        return next((member for member in kind if member.value == value.lower()), None)
    return value if kind is str else None


def pair(name: str, value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if not (isinstance(value, Sequence) and len(value) == 2):
        raise InputError(f"`{name}` is {value!r:.80}. Give two whole numbers, as a tuple.")
    return "x".join(str(required(name, side, int)) for side in value)


def target_text(target: object, name: str = "target") -> str:
    """No shell has expanded a `~` here."""
    if not isinstance(target, str | os.PathLike):
        raise InputError(f"`{name}` is {target!r:.80}. Give a URL, a path or a scene's name.")
    # A path stays text, since `Path` would fold a URL's two slashes into one.
    return os.path.expanduser(target)  # noqa: PTH111
