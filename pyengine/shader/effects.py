"""What the statements and functions of an entry point do, other than compute a value.

Each function is summed up once, after those that it calls, so no call looks into its body again.
"""

import graphlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pyengine.shader.access import Access, Accesses
from pyengine.shader.tree import LOOPS, Node, Statement, Symbol, reached, symbols_in
from pyengine.shader.types import BUFFER_VIEWS, Types

#: Any other built-in function that takes a pointer counts as writing through it.
_READING = ("arrayLength", "atomicLoad", "bufferLength", "subgroupMatrixLoad", *BUFFER_VIEWS)
_WAITING = re.compile(r"\w+Barrier|workgroupUniformLoad")


@dataclass(slots=True)
class Summary:
    """What some code does, with all that it calls."""

    #: The module's variables that it mentions, and that it writes. `Effects.variables` lists them.
    uses: int = 0
    writes: int = 0
    #: Whether it holds a barrier.
    waits: bool = False
    discards: bool = False

    def add(self, other: "Summary") -> None:
        """Adds the effects of other code to these."""
        self.uses |= other.uses
        self.writes |= other.writes
        self.waits |= other.waits
        self.discards |= other.discards


class Effects:
    """What each statement and function that an entry point reaches uses and writes."""

    def __init__(self, entry: Symbol) -> None:
        self.entry, self.types = entry, Types()
        self.accesses = Accesses(self.types)
        symbols = reached(entry)
        self._variables = [
            each for each in symbols if each.kind == "var" and each.space != "function"
        ]
        #: The bit that stands for each of the module's variables in a `Summary`.
        self.bits = {symbol: 1 << at for at, symbol in enumerate(self._variables)}
        self.function_of = {s: each for each in symbols for s in each.statements}
        #: The calls in each statement's own expressions, in the order in which they run.
        self.calls = {statement: _calls(statement) for statement in self.function_of}
        #: By function, the statements that call it.
        self.callers: defaultdict[Symbol, list[Statement]] = defaultdict(list)
        order = graphlib.TopologicalSorter[Symbol]({entry: ()})
        for statement, function in self.function_of.items():
            for callee in self.callees(statement):
                self.callers[callee].append(statement)
                order.add(function, callee)
        #: Each one comes after those that it calls.
        self.functions = list(order.static_order())
        #: What each statement assigns to, or lets its own calls write through an argument.
        self.written: dict[Statement, list[Access]] = {}
        self.of_function: dict[Symbol, Summary] = {}
        self._own: dict[Statement, Summary] = {}
        self._written_parameters: set[Symbol] = set()
        for function in self.functions:
            for statement in function.statements:
                self._add(statement)
            self.of_function[function] = self.of(function.statements)

    def variables(self, bits: int) -> Iterator[Symbol]:
        """Yields the module's variables that these bits of a `Summary` stand for."""
        while bits:
            lowest = bits & -bits
            yield self._variables[lowest.bit_length() - 1]
            bits ^= lowest

    def callees(self, statement: Statement) -> list[Symbol]:
        """Returns the module's functions that a statement's own expressions call."""
        named = (call.parts[0].symbol for call in self.calls[statement])
        return list(dict.fromkeys(symbol for symbol in named if symbol and symbol.body))

    def of(self, statements: Iterable[Statement]) -> Summary:
        """Returns what these statements' own expressions do."""
        return _total(self._own[each] for each in statements)

    def of_callees(self, statements: Iterable[Statement]) -> Summary:
        """Returns what the functions do that these statements' own expressions call."""
        return _total(self.of_function[f] for each in statements for f in self.callees(each))

    def has_writing_call(self, statement: Statement) -> bool:
        """Returns whether a call in the statement writes a variable or through a pointer."""
        through_arguments = any(self.written_by(call) for call in self.calls[statement])
        return through_arguments or bool(self.of_callees([statement]).writes)

    def written_by(self, call: Node) -> list[Access]:
        """Returns what a call may write through its arguments."""
        name, *arguments = call.parts
        if name.symbol:
            passed = zip(arguments, name.symbol.members, strict=False)
            changed = [node for node, to in passed if to in self._written_parameters]
        elif name.text == "textureStore":
            changed = arguments[:1]
        elif name.text in _READING or _WAITING.fullmatch(name.text):
            changed = []
        else:
            changed = [node for node in arguments if self.types.of(node).pointer]
        return list(filter(None, map(self.accesses.of, changed)))

    def _add(self, statement: Statement) -> None:
        # In source order, so that a long chain of pointers is no deep recursion.
        if statement.declared and statement.value:
            self.accesses.of(statement.value)
        calls = self.calls[statement]
        written = [access for call in calls for access in self.written_by(call)]
        if statement.target and (target := self.accesses.of(statement.target)):
            written.append(target)
        self.written[statement] = written
        self._written_parameters.update(a.symbol for a in written if a.symbol.kind == "parameter")
        names = [call.parts[0] for call in calls]
        self._own[statement] = own = Summary(
            uses=self.bits_of(symbols_in(statement.expressions)),
            writes=self.bits_of(access.symbol for access in written),
            waits=any(not name.symbol and _WAITING.fullmatch(name.text) for name in names),
            discards=statement.kind == "discard",
        )
        own.add(self.of_callees([statement]))

    def bits_of(self, symbols: Iterable[Symbol]) -> int:
        """Returns the bits that stand for these symbols in a `Summary`."""
        return sum(self.bits.get(symbol, 0) for symbol in set(symbols))


def leaves_early(statement: Statement, enclosing: tuple[str, ...] = ()) -> bool:
    """Returns whether a `return`, `break` or `continue` can jump out of the statement."""
    if statement.kind in ("break", "continue"):
        ended = (*LOOPS, "switch") if statement.kind == "break" else LOOPS
        return not set(enclosing) & set(ended)
    inner = (*enclosing, statement.kind)
    return statement.kind == "return" or any(leaves_early(s, inner) for s in statement.body)


def _calls(statement: Statement) -> list[Node]:
    calls = [n for each in statement.expressions for n in each.walk() if n.kind == "call"]
    return sorted(calls, key=lambda call: call.end)


def _total(summaries: Iterable[Summary]) -> Summary:
    total = Summary()
    for summary in summaries:
        total.add(summary)
    return total
