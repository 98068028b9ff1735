"""Checks on one argument's value, which are the same for the API and for the command line."""

import math
import numbers
import os
import re
import typing
from collections.abc import Mapping, Sequence
from enum import EnumType
from pathlib import Path
from typing import Any, TypeVar

from gpulens._errors import InputError

T = TypeVar("T")
#: As in (4, 4) or "4x4".
Pair = tuple[int, int] | str

_WANTED: dict[Any, str] = {
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    str: "text",
    Path: "a path",
    list: "a list of text",
}


def required(name: str, value: Any, kind: type[T]) -> T:
    """Returns the argument as a `kind`: a plain type, or a `Literal` or enum of words."""
    if kind in _WANTED:
        wanted, converted = _WANTED[kind], _converted(value, kind)
    else:
        choices = list(kind) if isinstance(kind, EnumType) else typing.get_args(kind)
        word = value.lower() if isinstance(value, str) else None
        wanted = f"one of: {', '.join(choices)}"
        converted = next((choice for choice in choices if choice == word), None)
    if converted is None:
        raise InputError.about(name, f"is {value!r:.80}. Give {wanted}.")
    return typing.cast(T, converted)


def optional(name: str, value: object, kind: type[T]) -> T | None:
    """Returns the argument as `required` does, or None if it was not given."""
    return None if value is None else required(name, value, kind)


def _converted(value: Any, kind: Any) -> object:
    if isinstance(value, bool):
        return value if kind is bool else None
    if kind in (int, float):
        # NumPy's numbers are welcome, and so is 1e3 for a count.
        fits = isinstance(value, numbers.Real) and (kind is float or value % 1 == 0)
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
    return value if kind is str and isinstance(value, str) else None


def count(name: str, value: object, *, least: int) -> int | None:
    """Returns the argument as a whole number of at least `least`, or None if it was not given."""
    number = optional(name, value, int)
    if number is not None and number < least:
        raise InputError.about(name, f"is {number}. Give {least} or more.")
    return number


def seconds(value: object) -> float | None:
    """Returns the `seconds` argument as a number above 0, or None if it was not given."""
    number = optional("seconds", value, float)
    if number is not None and not 0 < number < math.inf:
        raise InputError.about("seconds", f"is {number:g}. Give a number above 0.")
    return number


def pair(name: str, value: object, *, what: str, most: int, example: str) -> tuple[int, int]:
    """Returns two whole numbers from 1 to `most`, given as a tuple or as text like `example`."""
    if isinstance(value, str):
        match = re.fullmatch(r"([0-9]{1,5})[xX]([0-9]{1,5})", value.strip())
        sides = [int(side) for side in match.groups()] if match else []
    elif isinstance(value, Sequence) and len(value) == 2:
        sides = [required(name, side, int) for side in value]
        value = "x".join(map(str, sides))
    else:
        raise InputError.about(name, f"is {value!r:.80}. Give two whole numbers, as a tuple.")
    if not sides or not all(1 <= side <= most for side in sides):
        raise InputError.about(
            name, f"is '{value}'. Give {what} from 1 to {most}, as in {example}."
        )
    return sides[0], sides[1]


def target_text(target: object, name: str = "target") -> str:
    """Returns a target as text, with `~` expanded as a shell would have done."""
    if not isinstance(target, str | os.PathLike):
        raise InputError.about(name, f"is {target!r:.80}. Give a URL, a path or a scene's name.")
    # A path stays text, since `Path` would fold a URL's two slashes into one.
    return os.path.expanduser(target)  # noqa: PTH111


def refuse(options: Mapping[str, object], complaint: str) -> None:
    """Raises for the first option whose value is not None. `complaint` follows its name."""
    for name, value in options.items():
        if value is not None:
            raise InputError.about(name, f"{complaint}.", True if value is True else None)
