"""Evaluates WGSL's constant expressions, for a binding's number, an array's length or an index."""

import math
import operator
import weakref
from collections.abc import Callable
from typing import Any

from pyengine.shader.tree import Node, Symbol, symbols_in


def _divide(left: Any, right: Any) -> Any:
    return int(left / right) if isinstance(left, int) and isinstance(right, int) else left / right


#: From the signs that bind least to those that bind most.
_SIGNS: tuple[dict[str, Callable[..., Any]], ...] = (
    {"||": operator.or_, "&&": operator.and_},
    {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
    | {">": operator.gt, ">=": operator.ge},
    {"&": operator.and_, "|": operator.or_, "^": operator.xor},
    {"<<": operator.lshift, ">>": operator.rshift},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": _divide, "%": lambda a, b: a - b * int(a / b)},
)
_UNARY: dict[str, Callable[..., Any]] = {"-": operator.neg, "!": operator.not_, "~": operator.inv}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "i32": lambda value=0: (int(value) + 2**31) % 2**32 - 2**31,
    "u32": lambda value=0: int(value) % 2**32,
    "f32": float,
    "bool": bool,
    "abs": abs,
    "min": min,
    "max": max,
    "clamp": lambda value, low, high: min(max(value, low), high),
    "select": lambda otherwise, then, condition: then if condition else otherwise,
    "floor": lambda value: float(math.floor(value)),
    "ceil": lambda value: float(math.ceil(value)),
    "round": lambda value: float(round(value)),
    "sqrt": math.sqrt,
    "log2": math.log2,
    "pow": math.pow,
    "countOneBits": lambda value: (value % 2**32).bit_count(),
    "firstLeadingBit": lambda value: value.bit_length() - 1,
}
_values: weakref.WeakKeyDictionary[Symbol, Any] = weakref.WeakKeyDictionary()


def is_constant(node: Node) -> bool:
    """Returns whether an expression's value is known before the shader runs."""
    return all(s.kind in ("const", "override", "struct", "alias") for s in symbols_in([node]))


def whole_number(node: Node) -> int | None:
    """Returns a constant expression's value if it is a whole number from 0 up, or else None."""
    try:
        value = _evaluate(node)
    except (LookupError, TypeError, ValueError, ArithmeticError, RecursionError):
        return None
    return value if isinstance(value, int) and value >= 0 else None


def _evaluate(node: Node) -> Any:
    """Returns the value of a constant expression.

    A vector or an array is a list, and a structure is a dictionary.
    """
    if node.kind == "number":
        return _number(node.text.lower())
    if node.kind == "name":
        return _constant(node.symbol) if node.symbol else {"true": True, "false": False}[node.text]
    if node.kind == "call":
        return _called(node.parts[0], [_evaluate(part) for part in node.parts[1:]])
    first, *others = map(_evaluate, node.parts)
    if node.kind == "chain":
        return _chained(node.text.split(), [first, *others])
    if node.kind == "unary":
        return _each(_UNARY[node.text], first)
    if node.kind == "index":
        return first[others[0]]
    if isinstance(first, dict):
        return first[node.text]
    picked = [first["xyzwrgba".index(letter) % 4] for letter in node.text]
    return picked if picked[1:] else picked[0]


def _number(digits: str) -> float:
    if digits.startswith("0x"):
        is_float = "." in digits or "p" in digits
        digits = digits.rstrip("fh" if "p" in digits else "iu")
        return float.fromhex(digits) if is_float else int(digits, 16)
    return int(whole) if (whole := digits.rstrip("iu")).isdigit() else float(digits.rstrip("fh"))


def _constant(symbol: Symbol) -> Any:
    if symbol.kind != "const" or not symbol.value:
        raise LookupError(symbol.name)
    if symbol not in _values:
        value = _evaluate(symbol.value)
        is_scalar = symbol.type and not isinstance(value, list | dict)
        _values[symbol] = _called(symbol.type, [value]) if symbol.type and is_scalar else value
    return _values[symbol]


def _called(name: Node, arguments: list[Any]) -> Any:
    if name.symbol and name.symbol.kind == "alias" and name.symbol.type:
        return _called(name.symbol.type, arguments)
    if name.symbol and name.symbol.kind == "struct":
        return dict(zip((member.name for member in name.symbol.members), arguments, strict=True))
    if name.symbol:
        raise LookupError(name.text)
    if name.text == "array":
        return arguments
    if name.text.startswith("vec"):
        lanes = [n for each in arguments for n in (each if isinstance(each, list) else [each])]
        return lanes if lanes[1:] else (lanes or [0]) * int(name.text[3])
    return _each(_FUNCTIONS[name.text], *arguments)


def _chained(signs: list[str], operands: list[Any]) -> Any:
    for level in reversed(_SIGNS):
        later, results = [], operands[:1]
        for sign, right in zip(signs, operands[1:], strict=True):
            if sign in level:
                results[-1] = _each(level[sign], results[-1], right)
            else:
                later.append(sign)
                results.append(right)
        signs, operands = later, results
    return operands[0]


def _each(function: Callable[..., Any], *arguments: Any) -> Any:
    """Applies it to each component, if an argument is a vector."""
    if not (size := max((len(each) for each in arguments if isinstance(each, list)), default=0)):
        return function(*arguments)
    return list(map(function, *(a if isinstance(a, list) else [a] * size for a in arguments)))
