"""Which resources an entry point uses, which decides a pipeline's automatic layout."""

from collections.abc import Iterable

from pyengine.shader.constants import whole_number
from pyengine.shader.effects import Effects
from pyengine.shader.tokens import WgslError
from pyengine.shader.tree import Module, Node, Symbol, reached


def used_bindings(
    module: Module, stage: str, entry_point: str | None
) -> dict[tuple[int, int], str]:
    """Returns the names of the resources that an entry point uses, by group and binding."""
    entry = module.entry(stage, entry_point)
    found = _by_binding(module, reached(entry) if entry else ())
    return {place: symbol.name for place, symbol in found.items()}


def written_bindings(module: Module, stage: str, entry_point: str | None) -> set[tuple[int, int]]:
    """Returns the bindings that an entry point may store to, not all that are `read_write`."""
    if not (entry := module.entry(stage, entry_point)):
        return set()
    effects = Effects(entry)
    return set(_by_binding(module, effects.variables(effects.of_function[entry].writes)))


def storage_buffers(
    module: Module, stage: str, entry_point: str | None
) -> dict[tuple[int, int], Symbol]:
    """Returns the storage buffers that an entry point uses, by group and binding."""
    entry = module.entry(stage, entry_point)
    return _by_binding(module, (s for s in reached(entry) if s.space == "storage") if entry else ())


def _by_binding(module: Module, symbols: Iterable[Symbol]) -> dict[tuple[int, int], Symbol]:
    found = {}
    for symbol in symbols:
        group, binding = (symbol.attributes.get(name) for name in ("group", "binding"))
        if group and binding:
            found[_number(module, group[0]), _number(module, binding[0])] = symbol
    return found


def _number(module: Module, node: Node) -> int:
    if (number := whole_number(node)) is None:
        raise WgslError(module.code, node.start, "write this group or binding as a plain number")
    return number
