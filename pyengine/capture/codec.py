"""Dataclasses to and from JSON values, checked against their annotations.

Files and other people's pages are both read through here, so nothing is taken on trust.
"""

import dataclasses
import functools
import json
import math
import types
import typing
from enum import Enum
from typing import Any, TypeVar, cast

T = TypeVar("T")

#: Whole numbers stay within 64 bits and a sign, so that they always convert to floats.
INTEGER_LIMIT = 2**64
_NUMBER_LIMIT = 1e30
_PLAIN = frozenset({str, int, float, bool, type(None)})


class DecodeError(ValueError):
    """Data does not have the expected shape. The message says where."""


def parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise DecodeError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise DecodeError(f"not valid JSON ({error})") from error


def dump_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def encode(value: Any) -> Any:
    """Turn dataclasses, enums and containers into plain JSON values."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, dict):
        return {encode(key): encode(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [encode(item) for item in value]
    return {name: encode(getattr(value, name)) for name in value.__dataclass_fields__}


def decode(expected: type[T], data: Any, where: str) -> T:
    """Build `expected` from a JSON value. Unknown keys are ignored, so later writers can add."""
    return cast(T, _decode(expected, data, where))


def mismatch(where: str, expected: str, data: Any) -> DecodeError:
    found = {dict: "an object", list: "a list", type(None): "nothing"}.get(type(data))
    return DecodeError(f"{where} should be {expected}, but is {found or ascii(data)[:40]}")


def _decode(expected: Any, data: Any, where: str) -> Any:
    if expected is Any:
        return data
    if expected in (str, int, float, bool):
        return _decode_scalar(expected, data, where)
    if origin := typing.get_origin(expected):
        return _decode_generic(origin, typing.get_args(expected), data, where)
    if issubclass(expected, Enum):
        try:
            return expected(data)
        except ValueError:
            choices = ", ".join(member.value for member in expected)
            raise mismatch(where, f"one of {choices}", data) from None
    if not isinstance(data, dict):
        raise mismatch(where, "an object", data)
    values = {}
    for name, annotation, required in _fields(expected):
        if name in data:
            values[name] = _decode(annotation, data[name], f"{where}.{name}")
        elif required:
            raise DecodeError(f"{where} has no '{name}'")
    try:
        return expected(**values)
    except ValueError as error:
        raise DecodeError(f"{where}: {error}") from None


def _decode_scalar(expected: type, data: Any, where: str) -> Any:
    found = type(data)
    if expected is float and found in (int, float):
        if abs(data) < _NUMBER_LIMIT and math.isfinite(data):
            return float(data)
    elif found is expected:
        if found is str:
            # JSON can carry half of a surrogate pair, which no terminal or file could take.
            return data if data.isascii() else data.encode(errors="replace").decode()
        if abs(data) < INTEGER_LIMIT:
            return data
    names = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}
    raise mismatch(where, names[expected], data)


def _decode_generic(origin: Any, arguments: tuple[Any, ...], data: Any, where: str) -> Any:
    if origin in (types.UnionType, typing.Union):
        (inner,) = (argument for argument in arguments if argument is not type(None))
        return None if data is None else _decode(inner, data, where)
    if origin is dict:
        if not isinstance(data, dict):
            raise mismatch(where, "an object", data)
        return {
            _decode(arguments[0], key, f"a key of {where}"): _decode(
                arguments[1], item, f"{where}[{ascii(key)[:40]}]"
            )
            for key, item in data.items()
        }
    if not isinstance(data, list):
        raise mismatch(where, "a list", data)
    if origin is list or arguments[-1] is Ellipsis:
        arguments = (arguments[0],) * len(data)
    elif len(arguments) != len(data):
        raise DecodeError(f"{where} should have {len(arguments)} items, but has {len(data)}")
    return origin(
        _decode(argument, item, f"{where}[{index}]")
        for index, (argument, item) in enumerate(zip(arguments, data, strict=True))
    )


@functools.cache
def _fields(cls: Any) -> list[tuple[str, Any, bool]]:
    hints = typing.get_type_hints(cls)
    missing = dataclasses.MISSING
    return [
        (f.name, hints[f.name], f.default is missing and f.default_factory is missing)
        for f in dataclasses.fields(cls)
    ]
