"""Which resources an entry point uses, which decides a pipeline's automatic layout."""

from collections.abc import Iterable

from pyengine.shader.constants import whole_number
from pyengine.shader.effects import Effects
from pyengine.shader.tokens import WgslError
from pyengine.shader.tree import Module, Node, Symbol, reached

_NOT_READING = ("arrayLength", "textureDimensions", "textureStore")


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


def overwritten_bindings(module: Module, entry: Symbol) -> set[tuple[int, int]]:
    """Returns the bindings that an entry point stores to, and whose contents it never reads."""
    effects, read = Effects(entry), set()
    for statement in effects.function_of:
        # The first name in a target, or in such a call's first argument, is the resource's.
        places = [statement.target] if statement.target and statement.sign == "=" else []
        places += [c.parts[1] for c in effects.calls[statement] if c.parts[0].text in _NOT_READING]
        unread = {next(n for n in each.walk() if n.kind == "name") for each in places}
        read |= {n.symbol for each in statement.expressions for n in each.walk() if n not in unread}
    written = effects.variables(effects.of_function[entry].writes)
    return set(_by_binding(module, (symbol for symbol in written if symbol not in read)))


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
