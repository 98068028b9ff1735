"""Writes an expression that computes a value twice, for a value that must not change."""

from collections.abc import Iterator

from pyengine.shader.access import NIL
from pyengine.shader.editing import mixing
from pyengine.shader.editing.removal import MEMORY
from pyengine.shader.effects import Effects
from pyengine.shader.source import Change, Source
from pyengine.shader.tree import Node, Symbol, symbols_in
from pyengine.shader.types import Type

#: Gives 0, since no square ends in the bits 101 or 111. It is as uniform as its argument.
UNIFORM_ZERO = "fn gpulens_zero(n: u32) -> u32 { let s = n * n; return s & (s >> 2u) & 1u; }"


class Repeater:
    """Writes expressions that do their work twice, in a way that no compiler can merge."""

    def __init__(self, source: Source, effects: Effects) -> None:
        self._source, self._effects = source, effects
        self._types, self._accesses = effects.types, effects.accesses
        self._has_barrier = effects.of_function[effects.entry].waits
        #: Values that are sure to differ between invocations, so that no barrier depends on them.
        self._divergent = set(filter(_numbers_invocations, effects.entry.members))
        for statement in effects.function_of:
            declared, value = statement.declared, statement.value
            is_let = statement.kind == "let" and not effects.of([statement]).waits
            if is_let and declared and value and self._diverges(value):
                self._divergent.add(declared)

    def twice(self, value: Node) -> str | None:
        """Returns the lesser of the value and an equal twin. None if it can have no twin."""
        kind, inputs = self._types.of(value), list(self._inputs(value))
        # A value that decides whether a barrier is reached has to stay provably uniform.
        uniform = self._has_barrier and not self._diverges(value)
        twins = {
            node: Change(node.start, node.end, text)
            for node in inputs
            if (text := self._disguised(self._source.text(node), self._types.of(node), uniform))
        }
        changes = [change for node, change in twins.items() if self._space(node) != "uniform"]
        if not (kind.is_plain and twins):
            return None
        own, twin = self._source.text(value), self._source.text(value, changes or twins.values())
        if kind.scalar == "bool":
            return f" (({own}) & ({twin}))"
        either = [name for name in ("min", "max") if name not in self._source.declared]
        return f" {either[0]}({own}, {twin})" if either else None

    def _inputs(self, value: Node) -> Iterator[Node]:
        """Each longest access that takes no work: `light.colour`, but only `i` of `lights[i]`."""
        waiting = [value]
        while waiting:
            access = self._accesses.of(node := waiting.pop())
            if not access or access.indices:
                waiting += node.parts[node.kind == "call" :]
            elif self._space(node) not in MEMORY:
                yield node

    def _space(self, node: Node) -> str:
        access = self._accesses.of(node)
        assert access
        return self._accesses.space(access.symbol)

    def _disguised(self, text: str, kind: Type, uniform: bool) -> str | None:
        """Returns the same value, which a compiler has to take for another."""
        if kind.is_plain and kind.scalar != "bool":
            first = mixing.Term(f"({text}).x" if kind.size > 1 else text, kind.scalar)
            zero = f"gpulens_zero({mixing.bits(first)})" if uniform else NIL
            return f"({text} + {kind.scalar}({zero}))"
        if not (kind.structure and kind.text):
            return None
        members = [(f"({text}).{m.name}", self._types.of_symbol(m)) for m in kind.structure.members]
        parts = (self._disguised(own, part, uniform) or own for own, part in members)
        return f"{kind.text}({', '.join(parts)})"

    def _diverges(self, value: Node) -> bool:
        symbols = symbols_in([value])
        # A function may ignore an argument.
        return not any(each.body for each in symbols) and not self._divergent.isdisjoint(symbols)


def _numbers_invocations(parameter: Symbol) -> bool:
    return any("invocation" in name.text for name in parameter.attributes.get("builtin", ()))
