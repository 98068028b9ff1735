"""Writes what takes the place of a removed statement.

The statement's code is really gone. In a branch that is never taken it would still run on a
software adapter, and on a GPU that flattens the branch. Its stand-in reads all that it read and
writes all that it wrote, so a compiler can drop neither the work before it nor the work after it.
"""

from collections.abc import Iterable, Iterator

from pyengine.shader.access import NIL, Access, Scalar
from pyengine.shader.constants import is_constant
from pyengine.shader.editing import mixing
from pyengine.shader.editing.inputs import InputFinder, Inputs, constructs, merged
from pyengine.shader.editing.mixing import Mixer, Term
from pyengine.shader.effects import Effects
from pyengine.shader.source import Change, Source
from pyengine.shader.tree import Node, Statement, Symbol
from pyengine.shader.types import Type

#: Reading or writing these is work of the statement that does it.
MEMORY = ("storage", "workgroup")


class Remover:
    """Writes cheap stand-ins for statements, with the same inputs and outputs."""

    def __init__(self, source: Source, effects: Effects, inputs: InputFinder) -> None:
        self._source, self._effects, self._inputs = source, effects, inputs
        self._types, self._accesses = effects.types, effects.accesses

    def has_work(self, statement: Statement) -> bool:
        """Returns whether removing the statement would take any work away."""
        return self._goes_whole(statement) or bool(
            statement.value and self._is_work(statement.value)
        )

    def has_stand_in(self, statement: Statement) -> bool:
        """Returns whether the types of the statement's value and inputs can be written."""
        if (
            statement.value
            and not self._goes_whole(statement)
            and not self._types.of(statement.value).text
        ):
            return False
        own = (s for s in self._read_by(statement) if self._accesses.is_own(s.symbol))
        return all(scalar.type.scalar or scalar.symbol.body for scalar in own)

    def stand_in(self, statement: Statement) -> str:
        """Returns the code that takes the statement's place."""
        mixer, value = Mixer(statement.start), statement.value
        if self._goes_whole(statement):
            self._write_outputs(statement, mixer, self._source.text(statement))
            return f"{{ {' '.join(mixer.statements)} }}"
        assert value
        change = Change(value.start, value.end, f" {self._value(value, mixer)}")
        if self._effects.has_writing_call(statement):
            self._write_outputs(statement, mixer, f"_ = {self._source.text(value)};")
        return " ".join([*mixer.statements, self._source.text(statement, [change])])

    def reading_workgroup_memory(self) -> str:
        """Returns a read that never runs. Without one, stores that lost their reader would go."""
        effects, mixer, terms = self._effects, Mixer(0), []
        for symbol in effects.variables(effects.of_function[effects.entry].uses):
            for scalar in self._scalars_of(symbol) if symbol.space == "workgroup" else ():
                text = (
                    f"atomicLoad(&{self._text(scalar)})"
                    if scalar.type.atomic
                    else self._text(scalar)
                )
                terms += [Term(text, scalar.type.scalar)] if scalar.type.scalar else []
        if not terms:
            return ""
        read = mixer.mix(terms, "u32")
        return f"if {NIL} != 0u {{ {' '.join(mixer.statements)} {NIL} = {read}; }}"

    def _goes_whole(self, statement: Statement) -> bool:
        """Returns whether a statement is removed whole. Otherwise only its value is replaced."""
        if target := statement.target:
            return self._is_memory(target) or any(n.symbol and n.symbol.body for n in target.walk())
        return bool(statement.body) or statement.kind == "call"

    def _is_memory(self, node: Node) -> bool:
        access = self._accesses.of(node)
        return bool(access and self._accesses.space(access.symbol) in MEMORY)

    def _is_work(self, value: Node) -> bool:
        """Returns False if it only moves values, or is known before the shader runs."""
        kind = self._types.of(value)
        if kind.pointer or kind.texture:
            return False
        calls = [node for node in value.walk() if node.kind == "call" and not constructs(node)]
        if is_constant(value) and not any(map(_crosses_invocations, calls)):
            return False
        return bool(calls) or any(
            node.kind == "chain"
            or (node.kind == "index" and not is_constant(node.parts[1]))
            or self._is_memory(node)
            for node in value.walk()
        )

    def _value(self, node: Node, mixer: Mixer) -> str:
        kind = self._types.of(node).concrete
        if not self._is_work(node):
            return self._source.text(node)
        if constructs(node) and all(self._goes_in_unchanged(p, kind) for p in node.parts[1:]):
            parts = [Change(p.start, p.end, self._value(p, mixer)) for p in node.parts[1:]]
            return self._source.text(node, parts)
        if kind.is_plain:
            return self._plain_value(node, kind, mixer)
        name, mixed = mixer.new_name(), self._mixed(self._inputs.of([node]), mixer)
        mixer.statements.append(f"var {name}: {kind.text};")
        for lane, (path, part) in enumerate(self._accesses.layout(kind)):
            mixer.statements.append(f"{name}{path} = {mixer.mix([mixed], part.scalar, lane)};")
        return name

    def _goes_in_unchanged(self, argument: Node, made: Type) -> bool:
        kind = self._types.of(argument).concrete
        return not self._is_work(argument) or bool(kind.text and made.scalar in ("", kind.scalar))

    def _plain_value(self, node: Node, kind: Type, mixer: Mixer) -> str:
        inputs = self._inputs.by_scalar(node)
        lanes = [self._terms(each) for each in inputs]
        opaque = any(map(_crosses_invocations, node.walk())) or not all(
            self._is_input(scalar) for each in inputs for scalar in each
        )
        in_all = set(lanes[0]).intersection(*lanes)
        common = [term for term in lanes[0] if term in in_all]
        if common[1:] and lanes[1:]:
            common = [mixer.shared(common, kind.scalar)]
        texts = [
            mixer.mix(
                [*common, *(t for t in terms if t not in in_all)], kind.scalar, lane, opaque=opaque
            )
            for lane, terms in enumerate(lanes)
        ]
        return f"{kind.text}({', '.join(texts)})" if texts[1:] else texts[0]

    def _write_outputs(self, statement: Statement, mixer: Mixer, original: str) -> None:
        """Writes the assignments that stand in for what a removed statement wrote.

        Each output keeps its old value in it, since the statement may not have written it.
        """
        effects, accesses = self._effects, self._accesses
        callees = effects.of_callees(statement.walk())
        if self._goes_whole(statement):
            written = [access for each in statement.walk() for access in effects.written[each]]
        else:
            written = [a for call in effects.calls[statement] for a in effects.written_by(call)]
        written += map(accesses.whole, effects.variables(callees.writes))
        written = [access for access in written if not _is_inside(access.symbol, statement)]
        mixed = self._mixed([*self._read_by(statement), *self._private(callees.uses)], mixer)
        own = merged(accesses.scalars(each) for each in written if accesses.is_own(each.symbol))
        for lane, scalar in enumerate(own):
            text, added = self._text(scalar), mixer.mix([mixed], scalar.type.scalar or "f32", lane)
            if scalar.type.scalar:
                sign = f"= {text} !=" if scalar.type.scalar == "bool" else "+="
                mixer.statements.append(f"{text} {sign} {added};")
        memory = {(a.symbol, a.key): a for a in written if not accesses.is_own(a.symbol)}
        stores = [self._store(access, mixed, mixer) for access in memory.values()]
        if not (all(stores) and all(scalar.type.scalar for scalar in own)):
            stores = [original]
        if stores:
            never = f"({mixing.bits(mixed)} & {NIL}) != 0u"
            mixer.statements.append(f"if {never} {{ {' '.join(stores)} }}")

    def _store(self, access: Access, mixed: Term, mixer: Mixer) -> str:
        """Returns a store to the same memory, or nothing if its type allows none to be written."""
        kind, scalars = access.type, self._accesses.scalars(access)
        if kind.texture and kind.element and not access.path:
            size = 1 if "1d" in kind.texture else 3 if "3d" in kind.texture else 2
            at = (f"vec{size}({NIL})" if size > 1 else NIL) + ", 0" * ("array" in kind.texture)
            texel = f"vec4({mixer.mix([mixed], kind.element.scalar)})"
            return f"textureStore({self._source.name(access.symbol)}, {at}, {texel});"
        stores = []
        # A compiler sees every store to workgroup memory, and would know what none of them writes.
        for scalar in (
            scalars if self._accesses.space(access.symbol) == "workgroup" else scalars[:1]
        ):
            if not scalar.type.scalar:
                return ""
            text, value = self._text(scalar), mixer.mix([mixed], scalar.type.scalar)
            stores.append(
                f"atomicStore(&{text}, {value});" if scalar.type.atomic else f"{text} = {value};"
            )
        return " ".join(stores)

    def _read_by(self, statement: Statement) -> Inputs:
        """Returns what a statement reads of what is declared outside it.

        The old value of what it assigns to is left out.
        """
        nodes: list[Node] = []
        for each in statement.walk():
            target = each.target and self._accesses.of(each.target)
            nodes += [
                *filter(None, [each.value]),
                *each.conditions,
                *(target.indices if target else ()),
            ]
        return tuple(s for s in self._inputs.of(nodes) if not _is_inside(s.symbol, statement))

    def _mixed(self, inputs: Iterable[Scalar], mixer: Mixer) -> Term:
        return mixer.shared([mixing.unknown("f32"), *self._terms(inputs)], "f32")

    def _terms(self, inputs: Iterable[Scalar]) -> list[Term]:
        """Returns the terms to mix for these inputs.

        A function's result stands for the private variables that the function uses.
        """
        inputs, used = list(inputs), 0
        for function in (scalar.symbol for scalar in inputs if scalar.symbol.body):
            used |= self._effects.of_function[function].uses
        kept = filter(self._is_input, merged([inputs, self._private(used)]))
        return [Term(self._text(scalar), scalar.type.scalar) for scalar in kept]

    def _is_input(self, scalar: Scalar) -> bool:
        """Returns whether a scalar is an input that a removed statement's stand-in must use.

        Reading a resource or workgroup memory is the statement's own work, and goes with it.
        """
        symbol = scalar.symbol
        return bool(scalar.type.scalar) and not symbol.body and self._accesses.is_own(symbol)

    def _private(self, bits: int) -> Iterator[Scalar]:
        for symbol in self._effects.variables(bits):
            yield from self._scalars_of(symbol) if symbol.space == "private" else ()

    def _scalars_of(self, symbol: Symbol) -> list[Scalar]:
        return self._accesses.scalars(self._accesses.whole(symbol))

    def _text(self, scalar: Scalar) -> str:
        name = self._source.name(scalar.symbol)
        return (
            f"(*{name})" if self._types.of_symbol(scalar.symbol).pointer else name
        ) + scalar.path


def _is_inside(symbol: Symbol, statement: Statement) -> bool:
    return statement.start <= symbol.start < statement.end


def _crosses_invocations(node: Node) -> bool:
    """Returns whether a node calls a subgroup or quad function.

    The result of such a call is no constant, even if its arguments are.
    """
    return node.kind == "call" and node.parts[0].text.startswith(("subgroup", "quad"))
