"""Runs the programs of programs.py and their variants, as the cleverest compiler would see them.

It shares only the parser with the product. Beside its value, each number has a formula: a sum of
unknowns with constant factors. Constants fold, `x * 0` and `x - x` vanish, and equal computations
are one unknown. Work is alive if it is still in the formula of an output.
"""

import copy
import math
import operator
from typing import NamedTuple

CONSTANT = "constant"
OPERATIONS = {
    "*": operator.mul,
    "<": operator.lt,
    "!=": operator.ne,
    "&": operator.and_,
    ">>": operator.rshift,
    "&&": lambda *sides: all(sides),
    "||": lambda *sides: any(sides),
    "u32": int,
    "min": min,
    "fract": lambda value: value % 1 if math.isfinite(value) else 0.0,
    "atan2": math.atan2,
    "select": lambda otherwise, then, condition: then if condition else otherwise,
    "bitcast": lambda value: hash(value) % 2**32 if math.isfinite(value) else 1,
    "first": lambda value, *others: value,
}


class Work(NamedTuple):
    """One component of one `atan2`, and the statements that were running when it was done."""

    number: int
    lane: int
    statements: tuple


class Unknown:
    def __init__(self, work=frozenset()):
        self.work = work


class Number:
    def __init__(self, value, formula=None):
        self.value = value
        formula = {CONSTANT: value} if formula is None else formula
        self.formula = {unknown: factor for unknown, factor in formula.items() if factor}
        self.is_constant = self.formula.keys() <= {CONSTANT}

    def __deepcopy__(self, memo):
        return self

    @property
    def work(self):
        return frozenset().union(*(each.work for each in self.formula if each != CONSTANT))


def unknown(value):
    return Number(value, {Unknown(): 1})


def numbers_in(value):
    if isinstance(value, Number):
        return [value]
    parts = value.values() if isinstance(value, dict) else value
    return [number for part in parts for number in numbers_in(part)]


def each(function, *values):
    """Applies it to each number of vectors and arrays (lists) and of structures (dictionaries)."""
    shape = next((value for value in values if not isinstance(value, Number)), None)
    if shape is None:
        return function(*values)
    keys = shape if isinstance(shape, dict) else range(len(shape))
    made = {
        k: each(function, *(v if isinstance(v, Number) else v[k] for v in values)) for k in keys
    }
    return made if isinstance(shape, dict) else list(made.values())


class Machine:
    def __init__(self, module, most_steps=10**7):
        self.code, self.steps_left = module.code, most_steps
        #: The function, the statement and the outcome of each condition.
        self.decisions = []
        #: The work that was done, and that part of it which an output needs.
        self.done, self.alive = [], set()
        self._unknowns, self._running, self._conditions = {}, [], []
        variables = (symbol for symbol in module.symbols.values() if symbol.kind == "var")
        self._cells = {symbol: [self._zero(symbol.type)] for symbol in variables}
        self._cells[module.symbols["given"]] = [[unknown(0.9), unknown(2.3), unknown(0.4)]]
        self._out = self._cells[module.symbols["out"]][0]
        main = module.symbols["main"]
        built_in = [[unknown(at) for at in (3, 1, 2, 1)] for _ in main.members]
        self._observe(self._call(main, built_in) or [])

    def _observe(self, value):
        self.alive.update(*(n.work for n in numbers_in([value, self._conditions])))

    def _call(self, function, arguments):
        self._cells.update({s: [v] for s, v in zip(function.members, arguments, strict=True)})
        return self._run(function.body.body, function)

    def _run(self, statements, function):
        """Returns None, "break", "continue", or what the function returns."""
        for statement in statements:
            self.steps_left -= 1
            assert self.steps_left > 0, "It runs far longer than the original."
            self._running.append(statement)
            conditions = len(self._conditions)
            ending = self._step(statement, function)
            del self._running[-1], self._conditions[conditions:]
            if ending is not None:
                return ending
        return None

    def _step(self, statement, function):
        kind, value = statement.kind, statement.value and self._value(statement.value)
        if statement.declared:
            self._cells[statement.declared] = [value or self._zero(statement.declared.type)]
        elif statement.target:
            self._assign(statement, value)
        elif kind == "if":
            for at, branch in enumerate(statement.branches):
                if not statement.conditions[at:] or self._decide(statement, function, at):
                    return self._run(branch, function)
        elif kind == "switch":
            ending = self._run(statement.branches[self._decide(statement, function)], function)
            return None if ending == "break" else ending
        elif kind in ("for", "while", "loop"):
            self._run(statement.header[:1], function)
            last = statement.header[1:] + [s for s in statement.body if s.kind == "continuing"]
            while not statement.conditions or self._decide(statement, function):
                body = (s for s in statement.body if s not in last)
                if self._run(body, function) == "break" or self._run(last, function):
                    break
        elif statement.body:
            return self._run(statement.body, function)
        elif kind != "call" and (not statement.conditions or self._decide(statement, function)):
            return value or kind
        return None

    def _decide(self, statement, function, at=0):
        outcome = self._value(statement.conditions[at])
        self.decisions.append((function.name, statement, outcome.value))
        self._conditions += [] if outcome.is_constant else [outcome]
        if any(s.target and self.code.startswith("out[", s.start) for s in statement.walk()):
            self._observe(outcome)
        return outcome.value

    def _assign(self, statement, value):
        if statement.target.text == "_":
            return
        holder, key, indices = self._place(statement.target)
        if statement.sign == "+=":
            value = each(self._add, holder[key], value)
        holder[key] = self._needing(value, self._conditions)
        if indices:
            holder[:] = self._needing(holder, [holder[key], *indices])
        if holder is self._out:
            self._observe(value)

    def _place(self, node):
        """Returns a list or a dictionary, a key of it, and that key if it is no constant."""
        if node.kind == "unary":
            return self._value(node.parts[0]) if node.text == "*" else self._place(node.parts[0])
        if node.kind == "name":
            return self._cells[node.symbol], 0, []
        holder, key, _ = self._place(node.parts[0])
        return holder[key], *self._key(holder[key], node)

    def _key(self, whole, node):
        if node.kind == "index":
            index = self._value(node.parts[1])
            return index.value, [] if index.is_constant else [index]
        return node.text if isinstance(whole, dict) else "xyzw".index(node.text), []

    def _value(self, node):
        if node.kind == "number":
            return Number(float(node.text) if "." in node.text else int(node.text.rstrip("u")))
        if node.kind == "call":
            return self._called(node.parts[0], [self._value(part) for part in node.parts[1:]])
        if node.kind == "chain":
            return self._chained(node.text.split(), node.parts)
        if node.kind in ("member", "index"):
            whole = self._value(node.parts[0])
            if isinstance(whole, list) and node.text[1:]:
                return [whole["xyzw".index(letter)] for letter in node.text]
            key, indices = self._key(whole, node)
            return self._needing(whole[key], [*indices, *numbers_in(whole)] if indices else [])
        if node.kind == "unary" and node.text == "-":
            return each(self._multiply, Number(-1), self._value(node.parts[0]))
        if node.kind == "unary" and node.text == "&":
            return self._place(node.parts[0])
        holder, key, _ = self._place(node)
        return holder[key] if isinstance(holder[key], tuple) else copy.deepcopy(holder[key])

    def _chained(self, signs, operands):
        """In these programs, no sign binds more than one to its left."""
        result = self._value(operands[0])
        for sign, operand in zip(signs, operands[1:], strict=True):
            if sign in ("&&", "||") and result.value == (sign == "||"):
                return result
            right = self._value(operand)
            if sign == "-":
                right = each(self._multiply, Number(-1), right)
            linear = {"+": self._add, "-": self._add, "*": self._multiply}.get(sign)
            result = each(linear, result, right) if linear else self._apply(sign, result, right)
        return result

    def _called(self, name, arguments):
        word = name.text
        if name.symbol and name.symbol.body:
            return self._call(name.symbol, arguments)
        if name.symbol:
            return dict(
                zip((member.name for member in name.symbol.members), arguments, strict=True)
            )
        if word.startswith("vec") or word == "array":
            numbers = numbers_in(arguments)
            return numbers if numbers[1:] else numbers * int(word[3])
        if word == "workgroupBarrier":
            return None
        if word == "f32":
            return arguments[0]
        if word == "dot":
            x, y, z = each(self._multiply, *arguments)
            return self._add(self._add(x, y), z)
        if word == "cross":
            return self._needing(arguments[0], numbers_in(arguments))
        if word == "atan2":
            lanes = iter(range(4))
            return each(lambda value, number: self._work(value, number, next(lanes)), *arguments)
        return self._apply(word, *arguments)

    def _work(self, value, number, lane):
        self.done.append(work := Work(number.value, lane, tuple(self._running)))
        result = math.atan2(value.value, 1 + number.value % 3)
        if value.is_constant:
            return Number(result)
        return Number(result, {Unknown(value.work | {work}): 1})

    def _apply(self, name, *arguments):
        def of_numbers(*numbers):
            value = OPERATIONS[name](*(number.value for number in numbers))
            if all(number.is_constant for number in numbers):
                return Number(value)
            key = (name, *(frozenset(number.formula.items()) for number in numbers))
            if key not in self._unknowns:
                self._unknowns[key] = Unknown(frozenset().union(*(n.work for n in numbers)))
            return Number(value, {self._unknowns[key]: 1})

        return each(of_numbers, *arguments)

    def _needing(self, value, others):
        return self._apply("first", value, *others) if others else value

    def _add(self, left, right):
        formula = dict(left.formula)
        for key, factor in right.formula.items():
            formula[key] = formula.get(key, 0) + factor
        return Number(left.value + right.value, formula)

    def _multiply(self, left, right):
        factor, other = (left, right) if left.is_constant else (right, left)
        if not factor.is_constant:
            return self._apply("*", left, right)
        formula = {key: own * factor.value for key, own in other.formula.items()}
        return Number(left.value * right.value, formula)

    def _zero(self, kind):
        if kind.symbol:
            return {member.name: self._zero(member.type) for member in kind.symbol.members}
        size = 3 if kind.text == "array" else int(kind.text[3]) if "vec" in kind.text else 0
        return [Number(0)] * size or Number(0)
