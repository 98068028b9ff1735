"""Which statements steer: what they write may reach a condition or an index.

Changing such a value could keep a loop from ending, and would change which work other statements
do. The left side of `&&` or `||` is a condition too. Values are followed scalar by scalar and in
the order of the statements, so a variable that is used again starts afresh.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pyengine.shader.access import ANY_ELEMENT, Access, Scalar
from pyengine.shader.editing.inputs import InputFinder, Inputs
from pyengine.shader.editing.values import (
    Join,
    Location,
    Role,
    Value,
    Variables,
    computed_from,
    first_use,
)
from pyengine.shader.effects import Effects
from pyengine.shader.tree import LOOPS, Node, Statement, Symbol, symbols_in


class Flow:
    """Follows each statement's results through an entry point, to conditions and indices."""

    def __init__(self, effects: Effects, inputs: InputFinder) -> None:
        self._effects = effects
        graph = _Graph(effects, inputs)
        self._outputs = graph.outputs
        decisions = sorted(graph.decisions, key=lambda each: each[0])
        #: The offsets of the first and the last condition or index that each value may reach.
        self._first, self._last = first_use(decisions), first_use(reversed(decisions))
        shared = graph.between_functions[Role.SHARED].items()
        self._steering = effects.bits_of(s for (s, _), value in shared if value in self._first)
        given = graph.between_functions[Role.PARAMETER].items()
        #: The parameters whose values may reach a condition or an index.
        self.steering_parameters = {symbol for (symbol, _), value in given if value in self._first}
        unknown = [value for (symbol, _), value in given if symbol in effects.entry.members]
        unknown += (value for (symbol, _), value in shared if symbol.space != "private")
        self._at_run_time = computed_from(unknown, itertools.chain(*self._outputs.values()))

    def needs_only_constants(self, statement: Statement) -> bool:
        """Returns whether a compiler could work out all that the statement writes."""
        outputs = self._outputs[statement]
        return bool(outputs) and self._at_run_time.isdisjoint(outputs)

    def steers(self, statement: Statement) -> bool:
        """Returns whether what a statement writes may reach a condition or index outside it."""
        if self._effects.of_callees(statement.walk()).writes & self._steering:
            return True
        return any(
            self._first[value] < statement.start or self._last[value] >= statement.end
            for value in self._outputs[statement]
            if value in self._first
        )


class _Graph:
    """Goes once through each function, and notes what every value is computed from."""

    def __init__(self, effects: Effects, inputs: InputFinder) -> None:
        self._effects, self._accesses, self._inputs = effects, effects.accesses, inputs
        #: The offset and the value of each condition and index.
        self.decisions: list[tuple[int, Value]] = []
        #: The values that each statement leaves behind.
        self.outputs: dict[Statement, list[Value]] = {}
        self.between_functions: defaultdict[Role, dict[Location, Value]] = defaultdict(dict)
        # A compiler has to prove that every invocation reaches a barrier. It does not tell the
        # parts of a variable apart for that, so an edit of one part would spoil the proof.
        self._by_whole_variable = effects.of_function[effects.entry].waits
        #: The outputs so far that are not in `_variables`: results, and writes to memory.
        self._sent: list[Value] = []
        self._jumps: dict[str, list[Join]] = {"break": [], "continue": [], "return": []}
        for function in effects.functions:
            self._follow_function(function)

    def _follow_function(self, function: Symbol) -> None:
        assert function.body
        self._function, self._variables = function, Variables(self._initial)
        mentioned = symbols_in(node for each in function.statements for node in each.expressions)
        self._private = self._effects.bits_of(s for s in mentioned if s.space == "private")
        self._jumps["return"] = [end := Join(self._variables)]
        if self._follow(function.body.body):
            end.arrive()
        end.go_on()
        for location in self._variables.changed_since(0):
            role = Role.SHARED if location[0].space == "private" else Role.RESULT
            if function is not self._effects.entry:
                self._between(role, location).sources.append(self._variables[location])

    def _follow(self, statements: Iterable[Statement]) -> bool:
        """Returns whether the path may go on after the last of them."""
        goes_on = True
        for statement in statements:
            mark, sent = self._variables.mark(), len(self._sent)
            if statement.kind in LOOPS:
                self._follow_loop(statement)
            elif statement.kind in ("if", "switch"):
                self._follow_branches(statement)
            elif statement.body:
                goes_on &= self._follow(statement.body)
            else:
                self._follow_simple(statement)
            written = [self._variables[at] for at in self._variables.changed_since(mark)]
            self.outputs[statement] = written + self._sent[sent:]
            if statement.kind in self._jumps:
                self._jumps[statement.kind][-1].arrive()
                goes_on &= bool(statement.conditions)
        return goes_on

    def _follow_branches(self, statement: Statement) -> None:
        end, is_switch = Join(self._variables), statement.kind == "switch"
        self._jumps["break"] += [end] if is_switch else []
        for at, branch in enumerate(statement.branches):
            self._decide(statement.conditions[at : at + 1])
            mark = self._variables.mark()
            if self._follow(branch):
                end.arrive()
            self._variables.restore(mark)
        if is_switch:
            self._jumps["break"].pop()
        elif len(statement.branches) == len(statement.conditions):
            end.arrive()
        end.go_on()

    def _follow_loop(self, loop: Statement) -> None:
        variables = self._variables
        self._follow(each for each in loop.header if each is not loop.update)
        at_the_top = {at: Value([variables[at]]) for at in self._written_in(loop)}
        for location, value in at_the_top.items():
            variables[location] = value
        self._jumps["break"].append(end := Join(variables))
        self._decide(loop.conditions)
        if loop.conditions:
            end.arrive()
        self._jumps["continue"].append(next_turn := Join(variables))
        if self._follow(each for each in loop.body if each.kind != "continuing"):
            next_turn.arrive()
        self._jumps["continue"].pop().go_on()
        self._follow(
            s
            for s in (*loop.body, loop.update)
            if s and (s is loop.update or s.kind == "continuing")
        )
        for location, value in at_the_top.items():
            value.sources.append(variables[location])
        self._jumps["break"].pop().go_on()

    def _follow_simple(self, statement: Statement) -> None:
        accesses, value, declared = self._accesses, statement.value, statement.declared
        self._decide(statement.conditions)
        self._evaluate(filter(None, (statement.target, value)))
        inputs: list[Inputs] = self._inputs.by_scalar(value) if value else [()]
        if statement.kind == "return":
            for scalar, read in _paired(accesses.scalars(accesses.whole(self._function)), inputs):
                self._sent.append(returned := self._computed(read))
                self._between(Role.RESULT, self._location(scalar)).sources.append(returned)
        elif declared and not accesses.is_alias(declared):
            self._write(accesses.whole(declared), inputs, replaces=True)
        elif target := statement.target and accesses.of(statement.target):
            self._write(target, inputs, replaces=statement.sign == "=")

    def _decide(self, conditions: Sequence[Node]) -> None:
        self._evaluate(conditions)
        self._note_decisions(conditions)

    def _note_decisions(self, nodes: Iterable[Node]) -> None:
        self.decisions += ((n.start, self._computed(self._inputs.of([n]))) for n in nodes)

    def _evaluate(self, expressions: Iterable[Node]) -> None:
        nodes = [node for each in expressions for node in each.walk()]
        for call in sorted((n for n in nodes if n.kind == "call"), key=lambda call: call.end):
            self._call(call)
        for node in nodes:
            if node.kind == "index":
                self._note_decisions(node.parts[1:])
            elif node.kind == "call" and (view := self._accesses.of(node)):
                self._note_decisions(view.indices)
            elif node.kind == "chain":
                signs = node.text.split()
                last = max((at for at, s in enumerate(signs, 1) if s in ("&&", "||")), default=0)
                self._note_decisions(node.parts[:last])

    def _call(self, call: Node) -> None:
        """Follows the values into and out of a call.

        A call may leave anything as it was, so what it writes never replaces a value.
        """
        effects, accesses, variables = self._effects, self._accesses, self._variables
        (name, *arguments), left_behind = call.parts, []
        if name.symbol and name.symbol.body:
            for argument, parameter in zip(arguments, name.symbol.members, strict=True):
                left_behind += self._pass(argument, parameter)
            callee = effects.of_function[name.symbol]
            for location in self._private_locations(callee.uses):
                self._between(Role.SHARED, location).sources.append(variables[location])
            for location in self._private_locations(callee.writes):
                variables[location] = Value([self._between(Role.SHARED, location)])
        for access in effects.written_by(call):
            given = self._computed(self._inputs.of(arguments), *left_behind)
            if not accesses.is_own(access.symbol):
                self._store(access.symbol, given)
                continue
            for location in map(self._location, accesses.scalars(access)):
                variables[location] = Value([given, variables[location]])

    def _pass(self, argument: Node, parameter: Symbol) -> list[Value]:
        """Returns what the function may leave behind this parameter, if it is a pointer."""
        accesses, inputs = self._accesses, self._inputs.by_scalar(argument)
        if not accesses.is_own(parameter):
            if access := accesses.of(argument):
                outside, inside = self._memory(access.symbol), self._memory(parameter)
                outside.sources.append(inside)
                inside.sources.append(outside)
            return []
        scalars = accesses.scalars(whole := accesses.whole(parameter))
        for scalar, read in _paired(scalars, inputs):
            passed = self._between(Role.PARAMETER, self._location(scalar))
            passed.sources.append(self._computed(read))
        return [
            self._between(Role.RESULT, self._location(s)) for s in scalars if whole.type.pointer
        ]

    def _write(self, access: Access, inputs: list[Inputs], *, replaces: bool) -> None:
        if not self._accesses.is_own(access.symbol):
            self._store(access.symbol, Value([self._computed(read) for read in inputs]))
            return
        is_part = bool(access.path or access.picked or access.uncertain)
        if (
            access.uncertain
            or ANY_ELEMENT in access.key
            or (is_part and self._is_whole(access.symbol))
        ):
            replaces = False
        scalars = self._accesses.scalars(access)
        values: defaultdict[Location, Value] = defaultdict(Value)
        for scalar, read in _paired(scalars, inputs):
            kept = () if replaces else (scalar,)
            values[self._location(scalar)].sources.append(self._computed((*read, *kept)))
        for location, value in values.items():
            self._variables[location] = value

    def _store(self, symbol: Symbol, value: Value) -> None:
        """Notes that a value is written to memory.

        Another invocation may read memory at any time, so order tells nothing there.
        """
        self._sent.append(value)
        self._memory(symbol).sources.append(value)

    def _computed(self, inputs: Inputs, *others: Value) -> Value:
        return Value([*map(self._read, inputs), *others])

    def _read(self, scalar: Scalar) -> Value:
        if scalar.symbol.body:
            return self._between(Role.RESULT, self._location(scalar))
        if self._accesses.is_own(scalar.symbol):
            return self._variables[self._location(scalar)]
        return self._memory(scalar.symbol)

    def _initial(self, location: Location) -> Value:
        if location[0].space == "private":
            return self._between(Role.SHARED, location)
        return self._between(Role.PARAMETER, location)

    def _memory(self, symbol: Symbol) -> Value:
        return self._between(Role.SHARED, (symbol, ""))

    def _between(self, role: Role, location: Location) -> Value:
        return self.between_functions[role].setdefault(location, Value(role=role))

    def _location(self, scalar: Scalar) -> Location:
        return scalar.symbol, "" if self._is_whole(scalar.symbol) else scalar.key

    def _is_whole(self, symbol: Symbol) -> bool:
        return self._by_whole_variable and symbol.space != "private"

    def _private_locations(self, bits: int) -> Iterator[Location]:
        """Yields the locations of those private variables that the present function mentions."""
        for symbol in self._effects.variables(bits & self._private):
            yield from map(self._location, self._accesses.scalars(self._accesses.whole(symbol)))

    def _written_in(self, loop: Statement) -> Iterator[Location]:
        yield from self._private_locations(self._effects.of_callees(loop.walk()).writes)
        for access in (each for s in loop.walk() for each in self._effects.written[s]):
            if self._accesses.is_own(access.symbol):
                yield from map(self._location, self._accesses.scalars(access))


def _paired(scalars: list[Scalar], inputs: list[Inputs]) -> Iterator[tuple[Scalar, Inputs]]:
    """Where their numbers differ, as in `colour *= 2`, each scalar gets all of the inputs."""
    if len(scalars) != len(inputs):
        inputs = [sum(inputs, ())] * len(scalars)
    return zip(scalars, inputs, strict=True)
