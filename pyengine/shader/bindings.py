"""Which resources an entry point uses, which decides a pipeline's automatic layout."""

import contextlib
from collections.abc import Iterable

from pyengine.shader.constants import whole_number
from pyengine.shader.effects import Effects
from pyengine.shader.syntax import parse
from pyengine.shader.tokens import WgslError
from pyengine.shader.tree import Module, Node, Symbol, reached
from pyengine.shader.types import Types


def used_bindings(
    module: Module, stage: str, entry_point: str | None
) -> dict[tuple[int, int], str]:
    """Names, by group and binding."""
    entry = module.entry(stage, entry_point)
    return _by_binding(module, reached(entry) if entry else ())


def written_bindings(module: Module, stage: str, entry_point: str | None) -> set[tuple[int, int]]:
    """Those that it may store to. One that is only declared `read_write` is not among them."""
    if not (entry := module.entry(stage, entry_point)):
        return set()
    effects = Effects(entry)
    return set(_by_binding(module, effects.variables(effects.of_function[entry].writes)))


def _by_binding(module: Module, symbols: Iterable[Symbol]) -> dict[tuple[int, int], str]:
    found = {}
    for symbol in symbols:
        group, binding = (symbol.attributes.get(name) for name in ("group", "binding"))
        if group and binding:
            found[_number(module, group[0]), _number(module, binding[0])] = symbol.name
    return found


def _number(module: Module, node: Node) -> int:
    if (number := whole_number(node)) is None:
        raise WgslError(module.code, node.start, "write this group or binding as a plain number")
    return number


def written_scalar(code: str) -> str:
    """What the buffers that it writes are made of, if that is one type. Otherwise "f32"."""
    types, found = Types(), set()
    with contextlib.suppress(WgslError):
        symbols = parse(code).symbols.values()
        waiting = [types.of_symbol(symbol) for symbol in symbols if symbol.access == "read_write"]
        for kind in waiting:
            found.add(kind.scalar)
            waiting += map(types.of_symbol, kind.structure.members if kind.structure else ())
            waiting += filter(None, [kind.element])
    found.discard("")
    return found.pop() if len(found) == 1 else "f32"
