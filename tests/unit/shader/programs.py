"""Random WGSL whose loops end only if their values stay as they are, and a way to run it."""

import operator
import random
import struct

SIGNS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    "!=": operator.ne,
    "&": operator.and_,
    ">>": operator.rshift,
}
BUILT_IN = {
    "f32": float,
    "u32": int,
    "min": min,
    "fract": lambda value: value % 1,
    "bitcast": lambda value: struct.unpack("<2I", struct.pack("<d", value))[1],
}
BLANKS = (" ", " ", " ", "\n", "\r\n", "\t", " /* } /* ; */ */ ", " // fn {\n", "\u2028")


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0
        self.functions = []
        parts = ["var<private> g0: f32; var<private> g1: f32;"]
        for number in range(self.random.randint(0, 3)):
            body = self.block(["a", "b", "(*p)"], ["(*p)", "g0", "g1"], 1, returns=True)
            parts.append(f"fn f{number}(a: f32, b: f32, p: ptr<function, f32>) -> f32 {{ {body} }}")
            self.functions.append(f"f{number}")
        body = self.block(["at.x", "at.y"], ["g0", "g1"], 0, returns=True)
        parts.append(
            f"@fragment fn main(@builtin(position) at: vec4f) -> @location(0) f32 {{ {body} }}"
        )
        self.code = " ".join(parts)

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def value(self, readable, writable, depth=0):
        choice, pick = self.random.random(), self.random.choice
        if depth > 1 or choice < 0.3:
            return pick([*readable[-4:], *readable[-2:], pick(writable), "0.25"])
        one, other = (self.value(readable, writable, depth + 1) for _ in range(2))
        local = [name for name in writable if name[0] != "g"]
        if choice < 0.5 and self.functions and local:
            return f"{pick(self.functions)}({one}, {other}, &{pick(local)})"
        return f"fract({one} {pick('+-*')} {other})"

    def block(self, readable, writable, depth, returns=False):
        readable, writable, lines = list(readable), list(writable), []
        for _ in range(self.random.randint(1, 7 - 2 * depth)):
            kind, name = self.random.randrange(5 if depth > 1 else 8), self.name()
            value = self.value(readable, writable)
            if kind < 3:
                lines.append(f"{'let' if kind else 'var'} {name} = {value};")
                readable.append(name)
                writable += [] if kind else [name]
            elif kind < 5:
                lines.append(f"{self.random.choice(writable)} = {value};")
            elif kind == 5:
                lines.append(f"if {value} < 0.5 {{ {self.block(readable, writable, depth + 1)} }}")
            else:
                body = self.block(readable, writable, depth + 1)
                step = f"let s{name} = fract({value}) + 0.5;"
                by = self.random.choice([f"{name} = {name} + s{name};", f"*p{name} += s{name};"])
                head, end = f"while {name} < 1.5", ""
                if kind == 7:
                    head, end = "loop", f"if 1.5 < {name} {{ break; }}"
                start = f"var {name} = 0.0; let p{name} = &{name};"
                lines.append(f"{start} {head} {{ {body} {step} {by} {end} }}")
        return " ".join([*lines, *([f"return {self.value(readable, writable)};"] * returns)])

    def respaced(self):
        return "".join(self.random.choice(BLANKS) if c == " " else c for c in self.code)


class Machine:
    """Runs those programs and their variants, and notes how each condition came out."""

    def __init__(self, module, most_steps):
        self.code, self.steps_left = module.code, most_steps
        self.cells = {symbol: [0] for symbol in module.symbols.values()}
        self.decisions = []
        self.call(module.symbols["main"], [{"x": 3.3, "y": 0.7}])

    def call(self, function, arguments):
        self.cells.update({s: [v] for s, v in zip(function.members, arguments, strict=True)})
        return self.run(function.body.body, function)

    def run(self, statements, function):
        """None, "break", or what it returns."""
        for each in statements:
            if (ending := self.step(each, function)) is not None:
                return ending
        return None

    def step(self, each, function):
        self.steps_left -= 1
        assert self.steps_left > 0, "It runs far longer than the original."
        if each.declared:
            self.cells[each.declared] = [self.value(each.value) if each.value else 0]
        elif each.target:
            value, cell = self.value(each.value), self.cell(each.target)
            cell[0] = cell[0] + value if each.sign == "+=" else value
        elif each.kind == "if":
            return self.run(each.body, function) if self.decide(each, function) else None
        elif each.kind in ("while", "loop"):
            while each.kind == "loop" or self.decide(each, function):
                if self.run(each.body, function) == "break":
                    break
        else:
            return self.value(each.value) if each.value else each.kind
        return None

    def decide(self, statement, function):
        outcome = self.value(statement.conditions[0])
        self.decisions.append((function.name, statement, outcome))
        return outcome

    def cell(self, node):
        return self.value(node.parts[0]) if node.kind == "unary" else self.cells[node.symbol]

    def value(self, node):
        if node.kind == "number":
            return int(node.text[:-1]) if node.text.endswith("u") else float(node.text)
        if node.kind == "member":
            return self.value(node.parts[0])[node.text]
        if node.kind == "call":
            name, arguments = node.parts[0], [self.value(part) for part in node.parts[1:]]
            return (
                self.call(name.symbol, arguments)
                if name.symbol
                else BUILT_IN[name.text](*arguments)
            )
        if node.kind == "chain":
            result, *others = map(self.value, node.parts)
            for sign, other in zip(node.text.split(), others, strict=True):
                result = SIGNS[sign](result, other)
            return result
        return self.cell(node.parts[0]) if node.text == "&" else self.cell(node)[0]
