"""Makes an edit for each statement, whose effect on the time is that statement's cost.

An edit changes the work of one statement and nothing else. It keeps every input of the statement
alive, and changes no value that steers, so every other loop runs as often as it did.
"""

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from pyengine.capture.estimate import Method
from pyengine.shader.editing import mixing
from pyengine.shader.editing.flat import naming_resources
from pyengine.shader.editing.flow import Flow
from pyengine.shader.editing.inputs import InputFinder, constructs
from pyengine.shader.editing.removal import Remover
from pyengine.shader.editing.repetition import UNIFORM_ZERO, Repeater
from pyengine.shader.effects import Effects, leaves_early
from pyengine.shader.source import Change, Source
from pyengine.shader.tree import Module, Statement, Symbol, symbols_in

#: By stage, a built-in input, its type, and how to get from it a 0 that no compiler foresees.
_SEEDS = {
    "vertex": ("vertex_index", "u32", "{} >> 30u"),
    "fragment": ("position", "vec4<f32>", "u32({}.x) >> 20u"),
    "compute": ("workgroup_id", "vec3<u32>", "{}.x >> 24u"),
}
_UNLISTED = ("block", "continuing", "const", "const_assert")

NO_WORK = "too little work"
_STEERS = "steers the flow"
_WAITS = "waits at a barrier"
_LEAVES = "can leave early"
_UNTYPED = "has no stand-in"


@dataclass(frozen=True, eq=False)
class Edit:
    """Replaces the code between two offsets."""

    method: Method
    start: int
    end: int
    #: Most edits of a long shader are never compiled, so their text is written on demand.
    write: Callable[[], str]

    @functools.cached_property
    def text(self) -> str:
        """The code that takes the place of the original."""
        return self.write()


class Editor:
    """Finds the edit for each statement of an entry point, and writes variants with them."""

    def __init__(self, module: Module, entry: Symbol, stage: str) -> None:
        self.source = source = Source(module)
        self.effects = effects = Effects(entry)
        inputs = InputFinder(effects.types, effects.accesses)
        self.flow = Flow(effects, inputs)
        self._remover, self._repeater = Remover(source, effects, inputs), Repeater(source, effects)
        #: The function that each statement is in.
        self.function_of = effects.function_of
        headers = {s for each in effects.function_of for s in each.header}
        listed = (s for s in effects.function_of if s.kind not in _UNLISTED and s not in headers)
        #: In source order. Text is why a statement cannot be measured.
        self.edits = {s: self._edit(s) for s in sorted(listed, key=lambda s: s.start)}
        self._setup = list(self._preparing(entry, stage, len(module.code)))

    def code(self, edits: Iterable[Edit] = ()) -> str:
        """Returns a variant that uses the same bindings. An edit inside another is left out."""
        changes = [Change(each.start, each.end, each.text) for each in edits]
        return self.source.module([*self._setup, *changes])

    def _preparing(self, entry: Symbol, stage: str, end: int) -> Iterator[Change]:
        assert entry.body
        builtin, kind, zero = _SEEDS[stage]
        given = [(self.source.name(each), each) for each in entry.members]
        for name, each in list(given):
            if structure := self.effects.types.of_symbol(each).structure:
                given += [(f"{name}.{member.name}", member) for member in structure.members]
        tagged = {n.text: name for name, s in given for n in s.attributes.get("builtin", ())}
        if builtin not in tagged:
            added = f"@builtin({builtin}) gpulens_seed: {kind}, "
            yield Change(entry.members_start, entry.members_start, added)
        first = mixing.setting_up(zero.format(tagged.get(builtin, "gpulens_seed")))
        yield Change(entry.body.start + 1, entry.body.start + 1, f"{first} gpulens_use();")
        uses = naming_resources(entry, self.source.name) + self._remover.reading_workgroup_memory()
        last = [mixing.DECLARATIONS, UNIFORM_ZERO, f"fn gpulens_use() {{ {uses} }}"]
        yield Change(end, end, "\n".join(["", *last, ""]))

    def _edit(self, statement: Statement) -> Edit | str:
        if not self._remover.has_work(statement):
            return self._repeated(statement, NO_WORK)
        does = self.effects.of(statement.walk())
        if does.waits:
            return _WAITS
        if does.discards or (statement.body and leaves_early(statement)):
            return self._repeated(statement, _LEAVES)
        if self.flow.steers(statement):
            return self._repeated(statement, _STEERS)
        if not self._remover.has_stand_in(statement):
            return _UNTYPED
        write = functools.partial(self._remover.stand_in, statement)
        return Edit(Method.REMOVED, statement.start, statement.end, write)

    def _repeated(self, statement: Statement, otherwise: str) -> Edit | str:
        """Returns an edit that does a statement's work twice, or the reason why there is none.

        Of a branch, it repeats the first condition that calls a function.
        """
        effects, value = self.effects, statement.value
        if statement.kind in ("if", "break") and effects.callees(statement):
            value = next(c for c in statement.conditions if any(s.body for s in symbols_in([c])))
        elif otherwise == NO_WORK or statement.kind == "call":
            return otherwise
        elif self.flow.needs_only_constants(statement) and all(
            map(constructs, effects.calls[statement])
        ):
            # A twin would hide it from the compiler, which then could not unroll its loop.
            return otherwise
        does = effects.of([statement])
        if not value or does.discards or does.waits or effects.has_writing_call(statement):
            return otherwise
        if (text := self._repeater.twice(value)) is None:
            return otherwise
        return Edit(Method.REPEATED, value.start, value.end, lambda: text)
