"""A variant changes one statement's work and nothing else. That it compiles is a browser's test.

tests/benchmarks/fuzz_wgsl.py runs the seeded tests for longer.
"""

import re
import sys
from collections import Counter

import pytest

from pyengine.capture.estimate import Method
from pyengine.shader.editing.edits import Edit
from pyengine.shader.syntax import parse
from tests.unit.shader.machine import Machine
from tests.unit.shader.programs import DECLARATIONS, Chain, Writer
from tests.unit.shader.test_wgsl import editor_of, edits_by_text, fragment

SEEDS = range(12)


def check_every_variant(code, stage="fragment"):
    """Returns the numbers of the work that is alive in the original."""
    module = parse(code)
    editor, original = editor_of(code, stage), Machine(module)
    most_steps = 60 * (10**7 - original.steps_left) + 100
    for statement, edit in editor.edits.items():
        if not isinstance(edit, Edit):
            continue
        text, variant = code[statement.start : statement.end], editor.code([edit])
        edited = Machine(parse(variant), most_steps)

        def outside(work, edited=statement):
            return [w[:2] for w in work if all(s.start != edited.start for s in w.statements)]

        alive, done = {w[:2] for w in edited.alive}, Counter(w[:2] for w in edited.done)
        assert set(outside(original.alive)) <= alive, f"Work before or after `{text}` is dead."
        others, every = Counter(outside(original.done)), Counter(w[:2] for w in original.done)
        if edit.method is Method.REMOVED:
            assert done == others, text
            # Code that is only skipped still runs on a software adapter.
            assert not re.search(r"atan2|\bf\d\(", edit.text), text
        else:
            assert every <= done <= every + (every - others), text
    return {work.number for work in original.alive}


@pytest.mark.parametrize("seed", SEEDS)
def test_variant_keeps_every_input_alive_and_does_all_other_work_as_often(seed):
    writer = Writer(seed)
    check_every_variant(writer.code, writer.stage)


@pytest.mark.parametrize("seed", range(60))
def test_variant_keeps_alive_an_input_that_has_no_other_reader(seed):
    assert check_every_variant(Chain(seed).code)


@pytest.mark.parametrize(
    "body",
    [
        # As in three.js: a later reader is dead code, and the other operand is a constant 0.
        "let unused = c * 2.0; var direct = vec3f(0.0); let total = direct + c; return total.y;",
        "let rest = 1.0 - c.x; let both = c.x * rest; return both;",
        "let turned = cross(c, given); return turned.x;",
        "let turned = cross(c, given); return turned.x - turned.y;",
        "let part = fract(c.x); return part - c.x;",
        "var zero = 0.0; let read = zero + given.x; return read * c.x;",
        "var pair = Pair(given, 0.0); if given.x < 1.0 { pair.w = c.z; } return pair.w;",
    ],
)
def test_costly_input_stays_alive_whatever_a_compiler_can_fold(body):
    code = fragment(f"let c = atan2(at.xyz, vec3f(7));\n{body}", DECLARATIONS)
    assert check_every_variant(code) == {7}


def test_stand_in_keeps_alive_the_last_of_many_inputs():
    members = ", ".join(f"m{at}: f32" for at in range(40))
    before = f"struct Wide {{ {members} }} fn last(wide: Wide) -> f32 {{ return wide.m39; }}"
    body = "var wide: Wide; wide.m39 = atan2(at.x, f32(7)); return last(wide);"
    assert check_every_variant(fragment(body, DECLARATIONS + before)) == {7}


def test_workgroup_memory_keeps_a_reader_when_its_only_read_is_removed():
    code = """var<workgroup> tile: array<f32, 4>;
        @group(0) @binding(0) var<storage, read_write> o: f32;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
            tile[i] = sin(f32(i)); workgroupBarrier(); o = tile[3 - i]; }"""
    editor = editor_of(code, "compute")
    module = parse(editor.code([list(editor.edits.values())[-1]]))
    values = [s.value for symbol in module.symbols.values() for s in symbol.statements if s.value]
    assert [n.text for value in values for n in value.walk()].count("tile") == 1


@pytest.mark.parametrize("sign", ["&&", "||"])
def test_left_side_of_a_short_circuit_steers(sign):
    body = f"let out = at.x > 9; let lit = out {sign} sin(at.y) > 0; return vec4f(f32(lit));"
    first, second, _ = edits_by_text(fragment(body)).values()
    assert (first.method, second.method) == (Method.REPEATED, Method.REMOVED)


def test_call_that_writes_through_a_pointer_is_gone_from_its_variant():
    before = "fn f0(sum: ptr<function, f32>, by: f32) { *sum += atan2(by, f32(7)); }"
    code = fragment("var sum = at.x; f0(&sum, at.y); return sum;", DECLARATIONS + before)
    assert edits_by_text(code)["f0(&sum, at.y);"].method is Method.REMOVED
    assert check_every_variant(code) == {7}


@pytest.mark.parametrize("space", ["var", "var<private>"])
@pytest.mark.parametrize("in_loop", [False, True])
def test_variables_that_are_used_again_steer_only_while_they_hold_a_condition(space, in_loop):
    step = """
        u_xlat0 = textureLoad(image, vec2i(u_xlat1.xy), 0);
        u_xlat1 = u_xlat0 * u_xlat1 + at;
        u_xlat0.x = at.x * 0.5;
        u_xlat0 = vec4f(u_xlat0.x, u_xlat0.yzw * u_xlat1.x);
        if u_xlat0.x > 3 { u_xlat1.y = sin(u_xlat0.y); }
        u_xlat0.x = u_xlat1.x * u_xlat0.z;"""
    body = f"for (var i = 0; i < 4; i++) {{ {step * 5} }}" if in_loop else step * 5
    variables = f"{space} u_xlat0: vec4f; {space} u_xlat1: vec4f;"
    before = "@group(0) @binding(0) var image: texture_2d<f32>;" + variables * (space != "var")
    code = fragment(f"{variables * (space == 'var')} {body} return u_xlat0 + u_xlat1;", before)
    edits = editor_of(code).edits.items()
    repeated = {
        code[s.start : s.end] for s, e in edits if getattr(e, "method", 0) is Method.REPEATED
    }
    assert repeated == {
        "u_xlat0.x = at.x * 0.5;",
        "u_xlat0 = vec4f(u_xlat0.x, u_xlat0.yzw * u_xlat1.x);",
    }


def test_counter_of_a_loop_that_a_compiler_can_unroll_is_left_as_it_is():
    body = "var i = 0; var x = at; loop { if i > 3 { break; } x = sin(x); i = i + 1; } return x;"
    assert edits_by_text(fragment(body))["i = i + 1;"] == "steers the flow"
    from_pixel = body.replace("i = 0", "i = i32(at.x)")
    assert edits_by_text(fragment(from_pixel))["i = i + 1;"].method is Method.REPEATED


def test_helper_whose_result_steers_once_leaves_its_other_callers_alone():
    body = "let a = sin(at.x); let b = half(a); if half(at.y) > 1 { discard; } return vec4f(b);"
    edits = edits_by_text(fragment(body, "fn half(x: f32) -> f32 { return x / 2; }"))
    assert edits["let a = sin(at.x);"].method is Method.REMOVED
    assert edits["return x / 2;"].method is Method.REPEATED


def long_helper_with_many_calls(size):
    steps = "".join(f"let v{at + 1} = sin(v{at});" for at in range(size))
    before = f"var<private> g: f32; fn f(v0: f32) -> f32 {{ {steps} g += v0; return v{size}; }}"
    return fragment(f"var x = at.x; {'x = f(x);' * size} return vec4f(x + g);", before)


def deep_calls(size):
    links = (
        f"var<private> g{at}: f32; "
        f"fn link{at}(x: f32) -> f32 {{ g{at} += x; return link{at + 1}(x) * x; }}"
        for at in range(size)
    )
    last = f"fn link{size}(x: f32) -> f32 {{ return x; }}"
    return fragment("return vec4f(link0(at.x));", "".join(links) + last)


def loop_with_many_exits(size):
    variables = "".join(f"var v{at} = at.x;" for at in range(size))
    steps = "".join(f"v{at} = sin(v{at}); if v{at} > 0.9 {{ break; }}" for at in range(size))
    return fragment(f"{variables} loop {{ {steps} }} return vec4f(v0);")


def many_branches(size):
    steps = "".join(
        f"var v{at} = at.x; if v{at} > 1 {{ v{at} = sin(x); x += v{at}; }}" for at in range(size)
    )
    return fragment(f"var x = at.y; {steps} return vec4f(x);")


@pytest.mark.parametrize(
    ("program", "size"),
    [
        (long_helper_with_many_calls, 1000),
        (deep_calls, 500),
        (loop_with_many_exits, 300),
        (many_branches, 300),
    ],
)
def test_analysis_of_ten_times_the_code_is_ten_times_the_work(program, size):
    def calls_made(code):
        count = 0

        def note(*_):
            nonlocal count
            count += 1

        sys.setprofile(note)
        try:
            editor_of(code).code()
        finally:
            sys.setprofile(None)
        return count

    assert calls_made(program(size)) < 11 * calls_made(program(size // 10))
