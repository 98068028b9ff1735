"""Writes a kernel that does the same arithmetic, with no loads or stores of buffers or textures.

A load becomes a number that is made of its address's bits. A store is put under a condition that
needs its value and never holds. A load that steers has to stay, or loops would run otherwise.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pyengine.capture.estimate import Method
from pyengine.shader.access import NIL
from pyengine.shader.constants import is_constant
from pyengine.shader.editing import mixing
from pyengine.shader.editing.edits import Edit, Editor
from pyengine.shader.editing.mixing import Term
from pyengine.shader.source import Change
from pyengine.shader.tree import LOOPS, Module, Node, Statement, Symbol
from pyengine.shader.types import Type

_FETCHING = re.compile(r"texture(Load|Sample|Gather)\w*")
_STORING = re.compile(r"textureStore|atomic\w+")
# The exponent of a float near 1.
_NEAR_ONE = "0x3f000000u"


class Stripped(NamedTuple):
    """A kernel's code without its traffic to memory."""

    code: str
    #: False if accesses had to stay that could be much of the kernel's time.
    complete: bool


def without_traffic(module: Module, entry: Symbol) -> Stripped:
    """Returns the kernel with its accesses to storage buffers and textures taken out."""
    return _Stripper(module, entry).stripped()


class _Stripper:
    def __init__(self, module: Module, entry: Symbol) -> None:
        self._editor = editor = Editor(module, entry, "compute")
        self._source, self._effects = editor.source, editor.effects
        self._types, self._accesses = editor.effects.types, editor.effects.accesses
        #: By type, the name and the code of the function that makes a value of it from some bits.
        self._makers: dict[str, tuple[str, str]] = {}
        self._kept = 0

    def stripped(self) -> Stripped:
        every, changes, keeping = self._effects.function_of, [], set()
        headers = {each for statement in every for each in statement.header}
        for statement in every:
            before = self._kept
            if statement.body or statement in headers or self._editor.flow.steers(statement):
                self._keep(statement.expressions)
            else:
                changes += self._of_statement(statement)
            keeping |= {statement} if self._kept > before else set()
        looping = {each for loop in every if loop.kind in LOOPS for each in loop.walk()}
        # Beside a loop, what each thread reads once is little.
        once = set(self._effects.entry.statements) - looping if looping else set()
        edits = [Edit(Method.REMOVED, start, end, text.__str__) for start, end, text in changes]
        makers = (code for _, code in self._makers.values())
        return Stripped("\n".join([self._editor.code(edits), *makers]), keeping <= once)

    def _of_statement(self, statement: Statement) -> list[Change]:
        target, value = statement.target, statement.value
        if value and statement.kind == "call" and self._is_store(value):
            place, *values = value.parts[1:]
            access = self._accesses.of(place)
            needed = values[-1:] + list(access.indices if access else ())
            return [self._never(statement, needed)]
        if target and self._is_memory(target):
            return [self._never(statement, [value] if value else [])]
        self._keep([target] if target else [])
        return list(self._loads(value)) if value else []

    def _never(self, statement: Statement, needed: Sequence[Node]) -> Change:
        """Returns the store under a false condition, before which `needed` is worked out."""
        lets, terms, changes = [], [], []
        for at, node in enumerate(each for each in needed if not is_constant(each)):
            name = f"gpulens_stored{at}"
            lets.append(f"let {name} = {self._text(node)};")
            terms += self._bits(name, self._types.of(node))
            if statement.start <= node.start < statement.end:
                changes.append(Change(node.start, node.end, f" {name}"))
        store = self._source.text(statement, changes)
        condition = f"(({' ^ '.join(terms) or NIL}) & {NIL}) != 0u"
        text = f"{{ {' '.join(lets)} if {condition} {{ {store} }} }}"
        return Change(statement.start, statement.end, text)

    def _loads(self, node: Node) -> Iterator[Change]:
        kind, name = self._types.of(node), node.parts[0] if node.kind == "call" else None
        if kind.pointer or (name and name.text == "arrayLength"):
            return
        if (address := self._address(node)) is not None:
            if maker := self._maker(kind):
                parts = (self._bits(f"({self._text(n)})", self._types.of(n)) for n in address)
                bits = " + ".join([NIL, *(term for part in parts for term in part)])
                yield Change(node.start, node.end, f" {maker}({bits})")
            else:
                self._kept += 1
            return
        self._kept += bool(name and self._is_store(node))
        steering = self._editor.flow.steering_parameters
        parameters = name.symbol.members if name and name.symbol else []
        for at, part in enumerate(node.parts[1:] if name else node.parts):
            if steering.intersection(parameters[at : at + 1]):
                self._keep([part])
            else:
                yield from self._loads(part)

    def _address(self, node: Node) -> Sequence[Node] | None:
        """Returns what a load's place is worked out from, or None if the node is no load."""
        if node.kind == "call" and _FETCHING.fullmatch(node.parts[0].text):
            given = [] if node.parts[0].symbol else node.parts[1:]
            return [n for n in given if self._types.of(n).is_plain and not is_constant(n)] or None
        access = self._accesses.of(node) if self._is_memory(node) else None
        # What all threads read from one place costs no more than a uniform does.
        return (access.indices or None) if access else None

    def _keep(self, nodes: Sequence[Node]) -> None:
        parts = (part for node in nodes for part in node.walk())
        self._kept += any(self._address(part) or self._is_store(part) for part in parts)

    def _is_memory(self, node: Node) -> bool:
        access = self._accesses.of(node)
        return bool(access and self._accesses.space(access.symbol) == "storage")

    def _is_store(self, node: Node) -> bool:
        name = node.parts[0] if node.kind == "call" else None
        if not name or name.symbol or not _STORING.fullmatch(name.text):
            return False
        return name.text == "textureStore" or self._is_memory(node.parts[1])

    def _text(self, node: Node) -> str:
        return self._source.text(node, self._loads(node))

    def _bits(self, value: str, kind: Type) -> list[str]:
        """Returns `u32` expressions that together need all of a value."""
        scalars = self._accesses.layout(kind)
        self._kept += not all(leaf.scalar for _, leaf in scalars)
        return [mixing.bits(Term(value + at, leaf.scalar)) for at, leaf in scalars if leaf.scalar]

    def _maker(self, kind: Type) -> str | None:
        """Returns the name of a function from a `u32` to the type, unless that has none."""
        scalars = self._accesses.layout(kind)
        if not kind.text or not all(leaf.scalar and not leaf.atomic for _, leaf in scalars):
            return None
        if kind.text not in self._makers:
            name, lines = f"gpulens_load{len(self._makers)}", []
            for lane, (path, leaf) in enumerate(scalars):
                bits = f"bits + {lane}u"
                bits = f"bitcast<f32>(({bits}) | {_NEAR_ONE})" if leaf.scalar[0] == "f" else bits
                lines.append(f"made{path} = {leaf.scalar}({bits});")
            body = f"var made: {kind.text}; {' '.join(lines)} return made;"
            self._makers[kind.text] = name, f"fn {name}(bits: u32) -> {kind.text} {{ {body} }}"
        return self._makers[kind.text][0]
