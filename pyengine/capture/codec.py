"""Converts dataclasses to and from JSON values with msgspec, which checks their annotations.

Files and other people's pages are both read through here, so nothing is taken on trust. `made_from`
converts one dataclass to another.

msgspec is imported on first use, because a Pyodide page may install GPU Lens without its
dependencies to time its own passes. The text itself is left to `json`: msgspec would refuse a whole
message for one label with half of a surrogate pair, and would write a NaN as null.
"""

import dataclasses
import json
import typing
from enum import Enum
from typing import Any, TypeVar

T = TypeVar("T")

#: Whole numbers stay within 64 bits and a sign, so that they always convert to floats.
INTEGER_LIMIT = 2**64
_NUMBER_LIMIT = 1e30
_LONGEST_REASON = 300


class DecodeError(ValueError):
    """Data does not have the expected shape. The message says where."""


class OutOfRange(float):
    """A NaN, or a number too large to sum. msgspec lets it into a field of the type `Any` only."""


def parse_json(text: str | bytes) -> Any:
    """Returns the JSON value of `text`. Raises `DecodeError`."""
    try:
        return json.loads(text)
    except RecursionError:
        raise DecodeError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise DecodeError(f"not valid JSON ({error})") from error


def dump_json(value: Any) -> str:
    """Returns compact JSON text. Raises `ValueError` for a NaN or an infinity."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def encode(value: Any) -> Any:
    """Turns dataclasses and enums into dicts and plain values. A tuple stays a tuple."""
    import msgspec

    # The hook is for subclasses of float, such as NumPy's.
    return msgspec.to_builtins(value, enc_hook=float)


def decode(expected: type[T], data: Any, where: str) -> T:
    """Builds `expected` from a JSON value. Unknown keys are ignored, so later writers can add."""
    import msgspec

    try:
        return msgspec.convert(_made_safe(data), expected)
    except RecursionError:
        raise DecodeError(f"{where} is nested too deeply") from None
    except msgspec.ValidationError as error:
        reason, _, path = str(error).partition(" - at `$")
        raise DecodeError(f"{where}{path[:-1]}: {reason}"[:_LONGEST_REASON]) from None


def made_from(kind: type[T], /, *sources: object, **given: Any) -> T:
    """Returns a `kind` whose fields, unless `given`, are the sources' attributes of the same names.

    The first source that has one counts. A source may be None, and then has none. An enum becomes
    its value in a field that is text, and a tuple becomes a list in a field that is a list.
    """
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        if field.name not in given and (having := [s for s in sources if hasattr(s, field.name)]):
            value = getattr(having[0], field.name)
            if isinstance(value, Enum) and field.type in (str, str | None):
                value = value.value
            given[field.name] = list(value) if typing.get_origin(field.type) is list else value
    return kind(**given)


def mismatch(where: str, expected: str, data: Any) -> DecodeError:
    """Returns the error for a value that a check outside `decode` has refused."""
    found = {dict: "an object", list: "a list", type(None): "nothing"}.get(type(data))
    return DecodeError(f"{where} should be {expected}, but is {found or ascii(data)[:40]}")


def _made_safe(data: Any) -> Any:
    """Returns a copy in which every text can be printed, and every wild number is marked."""
    kind = type(data)
    if kind is float or (kind is int and abs(data) >= INTEGER_LIMIT):
        # By way of text, since `float` raises for an integer past the largest float.
        return float(data) if abs(data) < _NUMBER_LIMIT else OutOfRange(str(data))
    if kind is str and not data.isascii():
        # JSON can carry half of a surrogate pair, which no terminal or file could take.
        return data.encode(errors="replace").decode()
    if kind is dict:
        return {_made_safe(key): _made_safe(item) for key, item in data.items()}
    if kind is list or kind is tuple:
        return [_made_safe(item) for item in data]
    return data
