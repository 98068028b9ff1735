"""Random WGSL for the properties of variants.

Each `atan2` stands for costly work, and its second argument is a number that no other has.
"""

import random
import re

BLANKS = (" ", " ", " ", "\n", "\r\n", "\t", " /* } /* ; */ */ ", " // fn {\n", "\u2028")
FLOAT, VECTOR, PAIR, LIST = "f32", "vec3f", "Pair", "array<f32, 3>"
PRIVATE = {"g0": FLOAT, "g1": VECTOR, "g2": PAIR}
#: Names that an edit may need, and that these programs do not.
HIDING = ("min", "max", "bitcast", "vec4", "i32", "vec3", "gpulens_nil")
DECLARATIONS = (
    "struct Pair { v: vec3f, w: f32 } "
    "@group(0) @binding(0) var<storage, read_write> out: array<f32, 3>; "
    "@group(0) @binding(1) var<uniform> given: vec3f;"
)


class Writer:
    """A tangled program, whose loops end only if their values stay as they are."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.stage = "fragment" if seed % 3 else "compute"
        self.count = 0
        self.functions = {}
        parts = [DECLARATIONS, *(f"var<private> {n}: {kind};" for n, kind in PRIVATE.items())]
        for number in range(self.random.randint(0, 3)):
            kind = self.random.choice([FLOAT, FLOAT, VECTOR, PAIR])
            scope = Scope({"a": FLOAT, "b": VECTOR}, {**PRIVATE, "(*p)": FLOAT})
            body = f"{self.block(scope, 1)} return {self.value(kind, scope)};"
            parameters = "a: f32, b: vec3f, p: ptr<function, f32>"
            parts.append(f"fn f{number}({parameters}) -> {kind} {{ {body} }}")
            self.functions[f"f{number}"] = kind
        self.code = " ".join([*parts, self.entry()])

    def entry(self):
        scope = Scope({"at": VECTOR}, {**PRIVATE, "t": FLOAT})
        body = f"let at = vec3f(id.xyz); var t = {self.work('at.x')}; {self.block(scope, 0)}"
        kept = self.random.sample(scope.parts(FLOAT), 4)
        result = " + ".join([self.value(FLOAT, scope), *kept])
        if self.stage == "fragment":
            head = "@fragment fn main(@builtin(position) id: vec4f) -> @location(0) f32"
            return f"{head} {{ {body} return {result}; }}"
        # The loop's bound has to stay uniform, and shares its variable with what need not.
        return (
            "@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { "
            f"{body} var bound = given; bound.y = {self.work('given.x')}; "
            "let turns = fract(given.z) + 1.0; bound.x = turns * 1.0; "
            f"for (var i = 0.0; i < bound.x; i += 1.0) {{ {self.block(scope.inner(), 1)} "
            f"workgroupBarrier(); }} out[0] = {result} + bound.y; }}"
        )

    def number(self):
        self.count += 1
        return self.count

    def work(self, value, kind=FLOAT):
        return f"atan2({value}, {kind}({self.number()}))"

    def value(self, kind, scope, depth=0):
        choice, pick = self.random.random(), self.random.choice

        def inner(kind):
            return self.value(kind, scope, depth + 1)

        named = scope.parts(kind)
        if named and (depth > 1 or choice < 0.2 + 0.3 * depth):
            return pick([*named[-4:], pick(named)])
        functions = [name for name, result in self.functions.items() if result == kind]
        if functions and choice > 0.8:
            return self.call(pick(functions), scope, depth)
        if kind in (PAIR, LIST):
            parts = [VECTOR, FLOAT] if kind == PAIR else [FLOAT] * 3
            return f"{kind}({', '.join(map(inner, parts))})"
        forms = [
            lambda: self.work(inner(kind), kind),
            lambda: self.work(inner(kind), kind),
            lambda: f"({inner(kind)} {pick('+-*')} {inner(pick([kind, FLOAT]))})",
            lambda: f"fract({inner(kind)} * given.y)",
            lambda: f"select({inner(kind)}, {inner(kind)}, {self.condition(scope, depth + 1)})",
        ]
        if kind == VECTOR:
            forms += [
                lambda: f"vec3f({inner(FLOAT)}, ({inner(VECTOR)}).zx)",
                lambda: f"cross({inner(VECTOR)}, {inner(VECTOR)})",
            ]
        else:
            forms += [
                lambda: f"dot({inner(VECTOR)}, {inner(VECTOR)})",
                lambda: f"{pick([*scope.parts(LIST), 'given'])}[u32(fract({inner(FLOAT)}) * 2.0)]",
            ]
        return pick(forms)()

    def call(self, function, scope, depth=0):
        own = [n for n, kind in scope.variables.items() if kind == FLOAT and n not in PRIVATE]
        one, other = (self.value(kind, scope, depth + 1) for kind in (FLOAT, VECTOR))
        return f"{function}({one}, {other}, &{self.random.choice(own)})"

    def condition(self, scope, depth=0):
        sides = [f"({self.value(FLOAT, scope, depth + 1)} < 0.3)" for _ in range(2)]
        sides[0] = self.random.choice([sides[0], *scope.parts("bool")])
        return self.random.choice([sides[0], " && ".join(sides), " || ".join(sides)])

    def block(self, scope, depth):
        kinds = [self.declaration, self.assignment] * 3 + [self.foldable, self.effect]
        kinds += [self.branch, self.loop, self.switch] if depth < 2 else []
        count = self.random.randint(4, 9) if not depth else self.random.randint(1, 5 - depth)
        return " ".join(self.random.choice(kinds)(scope, depth) for _ in range(count))

    def declaration(self, scope, depth):
        kind = self.random.choice([FLOAT, FLOAT, VECTOR, VECTOR, PAIR, LIST, "bool"])
        value = self.condition(scope) if kind == "bool" else self.value(kind, scope)
        name = self.random.choice([*HIDING, *[""] * 20])
        if not name or name in scope.values | scope.variables:
            name = f"v{self.number()}"
        word = self.random.choice(["let", "var"])
        (scope.values if word == "let" else scope.variables)[name] = kind
        return f"{word} {name} = {value};"

    def assignment(self, scope, depth):
        kind = self.random.choice([FLOAT, FLOAT, VECTOR])
        target = self.random.choice(Scope({}, scope.variables).parts(kind))
        return f"{target} {self.random.choice(['=', '=', '+='])} {self.value(kind, scope)};"

    def foldable(self, scope, depth):
        """Inputs whose sum is a constant, or of which one is 0, as in three.js's materials."""
        one, other, result = (f"v{self.number()}" for _ in range(3))
        text = f"let {one} = {self.work(self.value(FLOAT, scope, 1))}; "
        text += self.random.choice(
            [
                f"let {other} = 1.0 - {one}; let {result} = {one} * {other};",
                f"let {other} = -{one}; let {result} = {one} - {other};",
                f"var {other} = 0.0; let {result} = {other} + {one};",
                f"var {other} = 0.0; let {result} = {one} * {self.work(f'{other} + given.x')};",
                f"let {other} = fract({one}); let {result} = {other} - {one};",
            ]
        )
        scope.values[result] = FLOAT
        return text

    def effect(self, scope, depth):
        if self.functions and self.random.random() < 0.6:
            return f"{self.call(self.random.choice(list(self.functions)), scope)};"
        return f"out[{self.random.randrange(3)}] = {self.value(FLOAT, scope)};"

    def branch(self, scope, depth):
        def arm():
            return f"{{ {self.block(scope.inner(), depth + 1)} }}"

        arms = [f"if {self.condition(scope)} {arm()}" for _ in range(self.random.randint(1, 2))]
        return " else ".join([*arms, *[arm()] * self.random.randint(0, 1)])

    def switch(self, scope, depth):
        one, other = (self.block(scope.inner(), depth + 1) for _ in range(2))
        chosen = f"u32(fract({self.value(FLOAT, scope, 1)}) * 2.0)"
        return f"switch {chosen} {{ case 0u, : {{ {one} break; }} default {{ {other} }} }}"

    def loop(self, scope, depth):
        pick, name = self.random.choice, f"v{self.number()}"
        step = f"let s{name} = fract({self.value(FLOAT, scope)}) + 0.5;"
        by = pick([f"{name} = {name} + s{name};", f"*p{name} += s{name};"])
        jump = pick(["", f"if {self.condition(scope)} {{ {pick(['break', 'continue'])}; }}"])
        first, second = self.block(scope.inner(), depth + 1), self.assignment(scope, depth)
        body = f"{step} {by} {{ {first} }} {jump} {second}"
        loops = [
            f"while {name} < 1.2 {{ {body} }}",
            f"loop {{ if 1.2 < {name} {{ break; }} {body} }}",
            f"loop {{ {body} continuing {{ break if 1.2 < {name}; }} }}",
        ]
        return f"var {name} = 0.0; let p{name} = &{name}; {pick(loops)}"

    def respaced(self):
        return "".join(self.random.choice(BLANKS) if c == " " else c for c in self.code)


class Scope:
    def __init__(self, values, variables):
        self.values, self.variables = values, variables

    def inner(self):
        return Scope(dict(self.values), dict(self.variables))

    def parts(self, wanted):
        """Returns every name, member and component of that type."""
        inside = {
            VECTOR: {".x": FLOAT, ".y": FLOAT, ".z": FLOAT},
            PAIR: {".v": VECTOR, ".v.y": FLOAT, ".w": FLOAT},
            LIST: {"[0]": FLOAT, "[2]": FLOAT},
        }
        return [
            name + path
            for name, kind in (self.variables | self.values).items()
            for path, part in {"": kind, **inside.get(kind, {})}.items()
            if part == wanted
        ]


HELPERS = (
    "var<private> g: vec3f; "
    "fn f0(a: f32) -> vec3f { return g.zxy * a; } "
    "fn f1(p: ptr<function, vec3f>, b: vec3f) { if given.x < 1.0 { (*p).y = dot(b, b); } } "
    "fn f2(pair: Pair) -> Pair { return Pair(pair.v.yzx * pair.w, 1.0); } "
    "fn f3(b: vec3f) -> f32 { g += b; return b.x * 2.0; } "
    "fn f4(b: vec3f) { out[1] = b.x * b.z; }"
)
#: Ways from the vectors `A` and `B` to the vector `R`. `T` is a spare name.
LINKS = (
    "let R = A + B;",
    "let R = cross(A, B);",
    "let R = A.zxy * dot(B, B);",
    "let R = vec3f(A.y * B.z, (A - B).zx);",
    "let R = select(A, B, B.z < A.y);",
    "let T = 1.0 - A; let R = A * T;",
    "let T = -A; let R = A - T;",
    "let T = fract(A); let R = T - A + B;",
    "let T = cross(A, B); let R = T - T.yzx;",
    "var T = vec3f(0.0); let unusedT = A * 2.0; let R = T + A;",
    "var T = 0.0; let readT = T + given.x; let R = A * readT;",
    "var R = A; R.y = B.x * B.z;",
    "var R = A; if B.x < 9.0 { R.x = B.y * 2.0; } else { R.y = B.z * 2.0; }",
    "var R = A; if 9.0 < given.x { R = B * 2.0; }",
    "var R = A; for (var i = 0.0; i < 2.0; i += 1.0) { R = R.yzx * B; }",
    "var R = A; let T = &R; *T += B * B.yzx;",
    "var R = A; f1(&R, B);",
    "g = A; let R = f0(B.y);",
    "g = A; let T = f3(B); let R = g * T;",
    "let T = f2(Pair(A, B.x * B.y)); let R = T.v * T.w;",
    "var T = array<f32, 3>(A.x, A.y, A.z); let R = B * T[u32(given.y)];",
    "f4(A); let R = B;",
    "out[2] = dot(A, A); let R = B;",
)


class Chain:
    """Each value has one reader, so an input that a variant drops is not alive by another way."""

    stage = "fragment"

    def __init__(self, seed):
        chance, lines, last = random.Random(seed), [], "at.xyz"
        for at in range(1, 4):
            lines += [
                f"let a{at} = atan2({last}, vec3f({at}));",
                f"let b{at} = atan2(at.zyx, vec3f({at + 10}));",
                re.sub(
                    r"[ABRT]", lambda name, at=at: f"{name[0].lower()}{at}", chance.choice(LINKS)
                ),
            ]
            last = f"r{at}"
        result = chance.choice(["r3.x", "r3.y", "r3.x - r3.z", "dot(r3, r3)"])
        head = "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) f32"
        self.code = f"{DECLARATIONS} {HELPERS} {head} {{ {' '.join(lines)} return {result}; }}"
