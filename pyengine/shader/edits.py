"""For each statement, an edit whose effect on the time is that statement's cost.

No edit changes a value that steers, so every loop runs as often as it did, or not at all.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pyengine.capture.lines import Method
from pyengine.shader import inputs
from pyengine.shader.flat import naming_resources
from pyengine.shader.flow import Flow, leaves_early, root
from pyengine.shader.inputs import MEMORY, NIL, Input
from pyengine.shader.tree import LOOPS, Module, Node, Statement, Symbol, symbols_in
from pyengine.shader.types import Type

#: By stage, a built-in input, its type, and how to get from it a 0 that no compiler foresees.
_SEEDS = {
    "vertex": ("vertex_index", "u32", "{} >> 30u"),
    "fragment": ("position", "vec4f", "u32({}.x) >> 20u"),
    "compute": ("workgroup_id", "vec3u", "{}.x >> 24u"),
}
_OWN_RULE = re.compile(r"(?<!@)diagnostic\s*\(\s*\w+\s*,\s*derivative_uniformity")
_UNLISTED = ("block", "continuing", "const", "const_assert")
_CONSTRUCTOR = re.compile(r"vec[234].?|mat[234]x[234].?|array|bitcast|[iuf]32|f16|bool")

NO_WORK = "too little work"
_STEERS = "steers the flow"
_WAITS = "waits at a barrier"
_LEAVES = "can leave early"
_UNTYPED = "has no stand-in"


@dataclass(frozen=True, slots=True, eq=False)
class Edit:
    method: Method
    start: int
    end: int
    text: str


class Editor:
    def __init__(self, module: Module, entry: Symbol, stage: str) -> None:
        self._code, self._entry, self._stage = module.code, entry, stage
        self.flow = Flow(entry)
        self._types = self.flow.types
        every = self.flow.function_of
        #: The innermost loop around each statement that has one.
        self._looped = {s: loop for loop in every if loop.kind in LOOPS for s in loop.walk()}
        #: By symbol, the loops and the calls that go into it.
        self._makers: defaultdict[Symbol, set[Statement]] = defaultdict(set)
        for each in every:
            if maker := each if self.flow.callees(each) else self._looped.get(each):
                for symbol in self.flow.own_writes(each):
                    self._makers[symbol].add(maker)
        self._declared_in = {s.declared: s for s in every if s.declared}
        parameters = (each for function in self.flow.functions for each in function.members)
        self._names = {*module.symbols, *(s.name for s in (*parameters, *self._declared_in))}
        headers = {s for each in every for s in each.header}
        listed = (s for s in every if s.kind not in _UNLISTED and s not in headers)
        #: In source order. Text is why a statement cannot be measured.
        self.edits = {s: self._edit(s) for s in sorted(listed, key=lambda s: s.start)}
        self._setup = list(self._preparing())

    def code(self, edits: Iterable[Edit] = ()) -> str:
        """It uses the same bindings, whatever the edits. One inside another is left out."""
        pieces, at = [], 0
        changes = [*self._setup, *((each.start, each.end, each.text) for each in edits)]
        for start, end, text in sorted(changes, key=lambda change: change[:2]):
            if start >= at:
                pieces += [self._code[at:start], text]
                at = end
        return "".join([*pieces, self._code[at:]])

    def _preparing(self) -> Iterator[tuple[int, int, str]]:
        entry, (builtin, kind, zero) = self._entry, _SEEDS[self._stage]
        assert entry.body
        given = [(each.name, each) for each in entry.members]
        for name, each in list(given):
            if structure := self._types.of_symbol(each).structure:
                given += [(f"{name}.{member.name}", member) for member in structure.members]
        tagged = {n.text: name for name, s in given for n in s.attributes.get("builtin", ())}
        if builtin not in tagged:
            added = f"@builtin({builtin}) gpulens_seed: {kind}, "
            yield entry.members_start, entry.members_start, added
        seed = zero.format(tagged.get(builtin, "gpulens_seed"))
        first, last = f"{NIL} = {seed};", f"\nvar<private> {NIL}: u32;\n"
        if naming := naming_resources(entry):
            first, last = f"{first} gpulens_bound();", f"{last}fn gpulens_bound() {{ {naming} }}\n"
        yield entry.body.start + 1, entry.body.start + 1, first
        yield len(self._code), len(self._code), last
        # Skipped code may sample a texture, under a condition that is in truth the same for all.
        if not _OWN_RULE.search(self._code):
            yield 0, 0, "diagnostic(off, derivative_uniformity);"

    def _edit(self, statement: Statement) -> Edit | str:
        flow, value = self.flow, statement.value
        stores = statement.kind == "call" or self._is_memory(statement.target)
        if not (statement.body or stores or (value and self._is_work(value))):
            return self._repeated(statement, NO_WORK)
        inside = flow.inside(statement)
        if flow.waits(inside):
            return _WAITS
        discards = any(each.kind == "discard" for each in inside)
        if discards or (statement.body and leaves_early(statement)):
            return self._repeated(statement, _LEAVES)
        if flow.steers(statement):
            return self._repeated(statement, _STEERS)
        needed = self._read_only_by(statement, inside)
        kind = self._value_type(statement)
        if value and kind.is_plain and not (stores or flow.effects(statement)):
            if statement in self._looped:
                # A stand-in is paid for in every turn, so it spares what was quickly made before.
                needed = [each for each in needed if not self._is_light(each)]
            others = self._plain(self._inputs([value]))
            text = inputs.stand_in(kind, needed, others)
            return Edit(Method.REMOVED, value.start, value.end, text)
        return self._skipped(statement, kind, needed)

    def _skipped(self, statement: Statement, kind: Type, needed: list[Input]) -> Edit | str:
        """It stays in the code, so what follows cannot know that it never runs."""
        code, value = self._code, statement.value
        bits = f"bitcast<u32>({inputs.summed(needed, 'f32')}) & " if needed else ""
        never = f"if (({bits}{NIL}) != 0u)"
        if value and statement.kind in ("let", "var", "return"):
            if not kind.text:
                return _UNTYPED
            name = f"gpulens_{statement.start}"
            text = (
                f"var {name}: {kind.text}; {never} {{ {name} = {code[value.start : value.end]}; }} "
                f"{code[statement.start : value.start]} {name};"
            )
        else:
            text = f"{never} {{ {code[statement.start : statement.end]} }}"
        return Edit(Method.REMOVED, statement.start, statement.end, text)

    def _repeated(self, statement: Statement, otherwise: str) -> Edit | str:
        """Computes the value twice, and takes the lesser of the two, which are the same."""
        flow, value = self.flow, statement.value
        if statement.kind in ("if", "break") and flow.callees(statement):
            value = next(c for c in statement.conditions if any(s.body for s in symbols_in([c])))
        elif otherwise == NO_WORK or statement.kind == "call":
            return otherwise
        called = (s for f in flow.callees(statement) for s in flow.of_function(f))
        if not value or flow.effects(statement) or any(s.kind == "discard" for s in called):
            return otherwise
        kind, found = self._types.of(value), self._inputs([value])
        twins = [(each, inputs.disguised(each, self._types)) for each in found]
        changed = [(each.node, text) for each, text in twins if text and each.varies]
        changed = changed or [(each.node, text) for each, text in twins if text]
        if not (kind.is_plain and changed) or flow.waits(flow.inside(statement)):
            return otherwise
        own, twin, at = self._code[value.start : value.end], "", value.start
        for node, text in changed:
            assert node
            twin, at = twin + self._code[at : node.start] + text, node.end
        twin += self._code[at : value.end]
        lesser = "max" if "min" in self._names else "min"
        text = f"(({own}) & ({twin}))" if kind.scalar == "bool" else f"{lesser}({own}, {twin})"
        return Edit(Method.REPEATED, value.start, value.end, f" {text}")

    def _value_type(self, statement: Statement) -> Type:
        if statement.declared or statement.kind == "return":
            return self._types.of_symbol(statement.declared or self.flow.function_of[statement])
        return self._types.of(statement.value).concrete if statement.value else Type()

    def _inputs(self, nodes: Iterable[Node]) -> list[Input]:
        return list(inputs.inputs_of(nodes, self._code, self._types))

    def _plain(self, values: Iterable[Input]) -> list[Input]:
        parts = (part for each in values for part in inputs.plain_parts(each, self._types))
        return list({part.text: part for part in parts}.values())

    def _read_only_by(self, statement: Statement, inside: set[Statement]) -> list[Input]:
        """Without a reader, the work that made these would go too, and be charged to this one."""
        nodes = [n for s in statement.walk() for n in (s.value, *s.conditions) if n]
        called = sorted(inside.difference(statement.walk()), key=lambda each: each.start)
        found = self._inputs(nodes) + [
            Input(symbol.name, self._types.of_symbol(symbol), symbol)
            for symbol in symbols_in(node for each in called for node in each.expressions)
            if symbol.space == "private"
        ]
        own = root(statement.target) if statement.target and statement.sign == "=" else None
        return self._plain(
            each
            for each in found
            if (symbol := each.symbol)
            and each.varies
            and symbol not in self._entry.members
            and self._declared_in.get(symbol) not in inside
            and (symbol is own or self._may_die(symbol, statement, inside))
        )

    def _may_die(self, symbol: Symbol, statement: Statement, inside: set[Statement]) -> bool:
        """Other readers may be dead code, or only the loop that makes it: a costly one is kept."""
        apart = (m for m in self._makers[symbol] if not m.start <= statement.start < m.end)
        return self.flow.readers[symbol] <= inside or any(m not in inside for m in apart)

    def _is_light(self, value: Input) -> bool:
        assert value.symbol
        made = self._declared_in.get(value.symbol)
        if made is None:
            return value.symbol.kind == "parameter"
        return made.kind == "let" and made not in self._looped and not self.flow.callees(made)

    def _is_memory(self, node: Node | None) -> bool:
        symbol = root(node) if node else None
        return bool(symbol and symbol.space in MEMORY)

    def _is_work(self, value: Node) -> bool:
        """False if it only moves values, or is known before the shader runs."""
        if inputs.is_constant(value) or self._types.of(value).pointer:
            return False
        for node in value.walk():
            name = node.parts[0] if node.kind == "call" else None
            if name and (
                name.symbol.body if name.symbol else not _CONSTRUCTOR.fullmatch(name.text)
            ):
                return True
            indexed = node.kind == "index" and not inputs.is_constant(node.parts[1])
            if indexed or node.kind == "chain" or self._is_memory(node):
                return True
        return False
