"""A parsed WGSL module. `start` and `end` are offsets in its code."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

Attributes = dict[str, list["Node"]]
LOOPS = ("for", "while", "loop")


@dataclass(eq=False, slots=True)
class Node:
    """An expression or a type.

    kind     text            parts
    number   its digits
    name     the name        a template's arguments
    call                     the name, and the arguments
    member   the member      what it is of
    index                    what is indexed, and the index
    unary    the sign        the operand
    chain    the signs       the operands between them
    """

    kind: str
    text: str
    parts: list["Node"]
    start: int
    end: int
    #: What a name stands for. None if WGSL itself declares it.
    symbol: "Symbol | None" = None

    def walk(self) -> Iterator["Node"]:
        """Yields this node and every node inside it, in source order."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.parts)


@dataclass(eq=False, slots=True)
class Statement:
    """One statement of a function, with the statements inside it."""

    #: Its keyword, or "assign", "call" or "block".
    kind: str
    start: int
    end: int = 0
    declared: "Symbol | None" = None
    target: Node | None = None
    #: Of an assignment: `=`, `+=`, `++`...
    sign: str = ""
    value: Node | None = None
    conditions: list[Node] = field(default_factory=list)
    #: The first and the last part of a `for`.
    header: list["Statement"] = field(default_factory=list)
    #: The last part of a `for`, which runs after each turn.
    update: "Statement | None" = None
    #: The statements of all of its branches.
    body: list["Statement"] = field(default_factory=list)
    #: Of an `if` or a `switch`, the same statements by branch. An `else` has no condition.
    branches: list[list["Statement"]] = field(default_factory=list)

    @property
    def expressions(self) -> list[Node]:
        """The statement's own expressions, without those of the statements inside it."""
        return [*filter(None, (self.target, self.value)), *self.conditions]

    def walk(self) -> Iterator["Statement"]:
        """Yields this statement and every statement inside it, in source order."""
        waiting = [self]
        while waiting:
            yield (statement := waiting.pop())
            waiting += reversed([*statement.header, *statement.body])


@dataclass(eq=False, slots=True, weakref_slot=True)
class Symbol:
    """A declaration: a function, a variable, a constant, a type, a parameter or a member."""

    #: Its keyword, or "parameter" or "member".
    kind: str
    name: str
    start: int
    attributes: Attributes = field(default_factory=dict)
    #: As written. Of a function, what it returns.
    type: Node | None = None
    value: Node | None = None
    #: Of a `var`: "function", "private", "uniform"..., or "handle" for a texture or a sampler.
    space: str = ""
    access: str = ""
    #: A function's parameters, or a structure's members.
    members: list["Symbol"] = field(default_factory=list)
    body: Statement | None = None
    #: Just after a function's opening bracket.
    members_start: int = 0
    #: Whether another declaration of its name was in scope in its function.
    shadows: bool = False

    @property
    def statements(self) -> list[Statement]:
        """Every statement of a function, at any depth. Empty for other symbols."""
        return list(self.body.walk())[1:] if self.body else []


class Mention(NamedTuple):
    """A use of a name. `start` is the name's own offset: its node's may be that of a bracket."""

    start: int
    node: Node


@dataclass(frozen=True, slots=True)
class Module:
    """A WGSL module's code, its top-level declarations, and each use of a name."""

    code: str
    symbols: dict[str, Symbol]
    mentions: list[Mention]
    #: The severity and the rule of each `diagnostic`, whether directive or attribute.
    diagnostics: list[list[Node]]

    def entry(self, stage: str, name: str | None) -> Symbol | None:
        """Returns the stage's entry point of this name or, with no name, its only one."""
        found = [s for s in self.symbols.values() if stage in s.attributes]
        return next((each for each in found if name in (None, each.name)), None)


def symbols_in(nodes: Iterable[Node]) -> list[Symbol]:
    """Returns the declarations that these expressions mention, each once."""
    named = (each.symbol for node in nodes for each in node.walk())
    return list(dict.fromkeys(filter(None, named)))


def reached(entry: Symbol) -> list[Symbol]:
    """Returns `entry`, and every symbol that it or a function that it calls mentions."""
    found, seen = [entry], {entry}
    for function in found:
        nodes = (node for each in function.statements for node in each.expressions)
        new = [symbol for symbol in symbols_in(nodes) if symbol not in seen]
        found += new
        seen.update(new)
    return found
