"""Where values go. It ignores the order of statements, so it errs towards "it may".

A value steers if it may reach a condition or an index. Changing one could keep a loop from ending,
and would change which work the other statements do.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pyengine.shader.tree import LOOPS, Node, Statement, Symbol, reached, symbols_in
from pyengine.shader.types import Types

_WRITING = re.compile(r"textureStore|atomic(?!Load)|subgroupMatrixStore")
_WAITING = re.compile(r"\w+Barrier|workgroupUniformLoad")


class Flow:
    def __init__(self, entry: Symbol) -> None:
        self.types = Types()
        self.functions = [symbol for symbol in reached(entry) if symbol.body]
        self.function_of = {s: each for each in self.functions for s in each.statements}
        #: By symbol, the statements that read it, or call it.
        self.readers: defaultdict[Symbol, set[Statement]] = defaultdict(set)
        #: By symbol, those whose values may reach it. A function stands for what it returns.
        self._sources: defaultdict[Symbol, set[Symbol]] = defaultdict(set)
        self._deciding: dict[Statement, list[Symbol]] = {}
        self._inside: dict[Symbol, set[Statement]] = {}
        self._own_writes: dict[Statement, set[Symbol]] = {}
        for statement in self.function_of:
            # In order, so that a long chain of `let` is no deep recursion.
            if statement.declared:
                self.types.of_symbol(statement.declared)
            self._own_writes[statement] = set(self._written_by(statement))
        for statement in self.function_of:
            self._add(statement)
        self._steering = self._steering_outside(set())

    def calls(self, statement: Statement) -> list[Node]:
        return [n for each in statement.expressions for n in each.walk() if n.kind == "call"]

    def callees(self, statement: Statement) -> list[Symbol]:
        return [symbol for symbol in symbols_in(statement.expressions) if symbol.body]

    def inside(self, statement: Statement) -> set[Statement]:
        """It, and all that runs as a part of it."""
        own = set(statement.walk())
        return own.union(*(self.of_function(f) for each in own for f in self.callees(each)))

    def own_writes(self, statement: Statement) -> set[Symbol]:
        return self._own_writes[statement]

    def effects(self, statement: Statement) -> set[Symbol]:
        """What the calls in its own expressions may write."""
        found = set(self._written_by_calls(statement))
        for each in (s for f in self.callees(statement) for s in self.of_function(f)):
            found.update(s for s in self._own_writes[each] if s.space not in ("", "function"))
        return found

    def writes(self, statement: Statement) -> set[Symbol]:
        return set().union(*(self._own_writes[s] | self.effects(s) for s in statement.walk()))

    def steers(self, statement: Statement) -> bool:
        """Whether what it writes may steer anything but itself."""
        written = self.writes(statement) & self._steering
        if written and statement.body:
            written -= {each.declared for each in statement.walk()}
            written &= self._steering_outside(set(statement.walk()))
        return bool(written)

    def waits(self, statements: Iterable[Statement]) -> bool:
        names = (call.parts[0] for each in statements for call in self.calls(each))
        return any(not name.symbol and _WAITING.fullmatch(name.text) for name in names)

    def is_pointer(self, symbol: Symbol) -> bool:
        return not symbol.body and self.types.of_symbol(symbol).pointer

    def of_function(self, function: Symbol) -> set[Statement]:
        if function not in self._inside:
            callees = (symbol for symbol in reached(function) if symbol.body)
            self._inside[function] = {each for f in callees for each in f.statements}
        return self._inside[function]

    def _written_by(self, statement: Statement) -> Iterator[Symbol]:
        yield from filter(None, [statement.declared])
        if statement.target:
            yield from self._behind(statement.target)
        if statement.kind == "return":
            yield self.function_of[statement]
        yield from self._written_by_calls(statement)

    def _written_by_calls(self, statement: Statement) -> Iterator[Symbol]:
        for name, *arguments in (call.parts for call in self.calls(statement)):
            if name.symbol:
                passed = zip(arguments, name.symbol.members, strict=False)
                changed = [node for node, to in passed if self._may_change(to)]
            else:
                changed = arguments[:1] if _WRITING.match(name.text) else []
            yield from (symbol for node in changed for symbol in self._behind(node))

    def _may_change(self, parameter: Symbol) -> bool:
        return self.is_pointer(parameter) or "storage" in self.types.of_symbol(parameter).texture

    def _behind(self, node: Node) -> Iterator[Symbol]:
        """The name that an access starts from, and then what that points to."""
        while symbol := root(node):
            yield symbol
            if not (symbol.value and self.is_pointer(symbol)):
                return
            node = symbol.value

    def _add(self, statement: Statement) -> None:
        read = symbols_in(statement.expressions)
        indices = [
            node.parts[1]
            for e in statement.expressions
            for node in e.walk()
            if node.kind == "index"
        ]
        self._deciding[statement] = symbols_in([*statement.conditions, *indices])
        overwritten = root(statement.target) if statement.target and statement.sign == "=" else None
        in_value = symbols_in(filter(None, [statement.value]))
        for symbol in read:
            if symbol is not overwritten or symbol in in_value:
                self.readers[symbol].add(statement)
        for symbol in self._own_writes[statement] | self.effects(statement):
            self._sources[symbol].update(read)
        for name, *arguments in (call.parts for call in self.calls(statement)):
            called = name.symbol.members if name.symbol and name.symbol.body else []
            for argument, parameter in zip(arguments, called, strict=False):
                self._sources[parameter].update(symbols_in([argument]))
                for symbol in self._behind(argument) if self._may_change(parameter) else ():
                    self._sources[symbol].add(parameter)

    def _steering_outside(self, statements: set[Statement]) -> set[Symbol]:
        waiting = [s for at, own in self._deciding.items() if at not in statements for s in own]
        found = set()
        while waiting:
            if (symbol := waiting.pop()) not in found:
                found.add(symbol)
                waiting += self._sources[symbol]
        return found


def root(node: Node) -> Symbol | None:
    """The variable that an access such as `(*p).a[i]` is of."""
    while node.kind in ("member", "index") or (node.kind == "unary" and node.text in "*&"):
        node = node.parts[0]
    return node.symbol if node.kind == "name" else None


def leaves_early(statement: Statement, enclosing: tuple[str, ...] = ()) -> bool:
    """Whether it can end other than at its end."""
    if statement.kind in ("break", "continue"):
        ended = (*LOOPS, "switch") if statement.kind == "break" else LOOPS
        return not set(enclosing) & set(ended)
    inner = (*enclosing, statement.kind)
    return statement.kind == "return" or any(leaves_early(s, inner) for s in statement.body)
