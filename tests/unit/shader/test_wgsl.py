"""The WGSL reader and its edits. tests/benchmarks/fuzz_wgsl.py runs the seeded ones for longer."""

import contextlib
import random
import re
from pathlib import Path

import pytest

from pyengine.capture.estimate import Method
from pyengine.shader.bindings import used_bindings, written_bindings
from pyengine.shader.editing.edits import Edit, Editor
from pyengine.shader.listing import places
from pyengine.shader.syntax import parse
from pyengine.shader.tokens import WgslError, tokens
from pyengine.shader.types import Types
from tests.unit.shader.machine import Machine
from tests.unit.shader.programs import Writer

LANGUAGE = (Path(__file__).parents[2] / "browser/replay/pages/language.wgsl").read_text("utf-8")
SEEDS = range(25)


def editor_of(code, stage="fragment"):
    module = parse(code)
    return Editor(module, module.entry(stage, None), stage)


def edits_by_text(code, stage="fragment"):
    return {code[s.start : s.end]: edit for s, edit in editor_of(code, stage).edits.items()}


def fragment(body, before=""):
    entry = "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f"
    return f"{before}\n{entry} {{\n{body}\n}}"


@pytest.mark.parametrize("seed", SEEDS)
def test_no_edit_changes_how_another_condition_comes_out(seed):
    code, stage = (writer := Writer(seed)).code, writer.stage
    editor, original = editor_of(code, stage), Machine(parse(code), 10**7)
    most_steps = 60 * (10**7 - original.steps_left) + 100

    def decisions(machine, skipped):
        """Of the entry point, whose conditions are numbered, without those that an edit adds."""
        text = machine.code.__getitem__
        every = {s for name, s, _ in machine.decisions if name == "main"}
        added = {
            s for s in every if "gpulens_nil) != 0u" in text(slice(s.start, s.conditions[0].end))
        }
        start, end = skipped or (0, 0)
        return [
            o for _, s, o in machine.decisions if s in every - added and not start <= s.start < end
        ]

    for statement, edit in editor.edits.items():
        if isinstance(edit, Edit):
            skipped = (edit.start, edit.end) if edit.method is Method.REMOVED else None
            edited = Machine(parse(editor.code([edit])), most_steps)
            text = code[statement.start : statement.end]
            assert decisions(edited, None) == decisions(original, skipped), text


@pytest.mark.parametrize("seed", SEEDS)
def test_blanks_and_comments_change_only_where_statements_stand(seed):
    writer = Writer(seed)
    found = []
    for code in (writer.code, writer.respaced()):
        edits = editor_of(code, writer.stage).edits
        words = [[token.text for token in tokens(code[s.start : s.end])] for s in edits]
        found.append((words, [getattr(edit, "method", edit) for edit in edits.values()]))
        lines = code.splitlines(keepends=True)
        for statement, (line, column, _) in places(code, list(edits)).items():
            assert lines[line - 1][column - 1 :].startswith(code[statement.start :][:2])
    assert found[0] == found[1]


@pytest.mark.parametrize("seed", SEEDS)
def test_damaged_code_is_read_or_refused_with_a_line(seed):
    chance, words = random.Random(seed), [token.text for token in tokens(LANGUAGE)]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(words))
        words[at : at + chance.randint(0, 3)] = chance.sample(
            [*words, "/*", "\0"], chance.randint(0, 2)
        )
    code = " ".join(words)
    with contextlib.suppress(WgslError):
        for symbol in parse(code).symbols.values():
            assert code[symbol.start :].startswith(symbol.name)
            assert all(code[each.end - 1] for each in symbol.statements)


@pytest.mark.parametrize("code", ["fn f() { let a = ; }", "/* /* */", "fn f() {" + "{" * 5000])
def test_code_that_cannot_be_read_is_refused_with_its_line(code):
    with pytest.raises(WgslError, match=r"^line 2: "):
        parse(f"\r\n{code}")


def test_types_follow_matrices_textures_and_abstract_numbers():
    types, functions = Types(), parse(LANGUAGE).symbols.values()
    declared = (s.declared for function in functions for s in function.statements if s.declared)
    found = {symbol.name: types.of_symbol(symbol).text for symbol in declared}
    wanted = {
        "both": "mat3x3<f32>",
        "wide": "vec3<f32>",
        "narrow": "vec2<f32>",
        "near": "f32",
        "bright": "vec3<bool>",
        "parts": "",
        "other": "Ray",
        "i": "i32",
        "bits": "u32",
        "ticket": "u32",
        "signs": "vec2<i32>",
    }
    assert {name: found[name] for name in wanted} == wanted


def test_bindings_are_those_that_the_entry_point_reaches():
    module = parse(LANGUAGE)
    assert used_bindings(module, "vertex", None) == {(0, 1): "light"}
    assert set(used_bindings(module, "compute", "gather").values()) == {"counts", "image", "stored"}


def test_written_bindings_are_those_stored_to_directly_or_through_a_pointer():
    assert written_bindings(parse(LANGUAGE), "compute", "gather") == {(0, 2), (0, 5)}
    module = parse("""
        @group(0) @binding(0) var<storage, read_write> only_read: u32;
        @group(0) @binding(1) var<storage, read_write> aliased: u32;
        @group(1) @binding(0) var<storage, read_write> passed: u32;
        fn put(to: ptr<storage, u32, read_write>) { *to = 1; }
        @compute @workgroup_size(1) fn run() { let p = &aliased; *p = only_read; put(&passed); }""")
    assert written_bindings(module, "compute", None) == {(0, 1), (1, 0)}


@pytest.mark.parametrize("stage", ["vertex", "fragment", "compute"])
def test_no_edit_changes_which_bindings_are_used(stage):
    module = parse(LANGUAGE)
    editor = Editor(module, module.entry(stage, None), stage)
    edits = [edit for edit in editor.edits.values() if isinstance(edit, Edit)]
    for some in (edits, *([edit] for edit in edits)):
        edited = parse(editor.code(some))
        assert used_bindings(edited, stage, None) == used_bindings(module, stage, None)


def test_what_cannot_be_measured_says_why():
    edits = {**edits_by_text(LANGUAGE), **edits_by_text(LANGUAGE, "compute")}
    assert edits["workgroupBarrier();"] == "waits at a barrier"
    assert edits["ray = bent(ray, 1);"] == "steers the flow"
    assert edits["if tint.a < -1 { discard; }"] == "can leave early"
    assert edits["var gone = 0.0;"] == "too little work"


def test_stand_in_reads_every_component_of_every_input():
    body = "let a = sin(at); let b = cos(at.x); let c = tan(at); let d = a * b * c; return d + c;"
    text = edits_by_text(fragment(body))["let d = a * b * c;"].text
    wanted = {"b", *(f"{name}.{lane}" for name in "ac" for lane in "xyzw")}
    assert set(re.findall(r"\b[abc]\b(?:\.\w)?", text)) == wanted


def test_stand_in_keeps_alive_a_loop_whose_other_readers_are_its_own():
    body = "var far = at.x; while far < 9 { far += sin(far); } return cos(at * far);"
    assert "far" in edits_by_text(fragment(body))["return cos(at * far);"].text


def test_value_stored_for_a_loop_to_read_is_not_removed():
    storage = "@group(0) @binding(0) var<storage, read_write> limit: f32;"
    body = "let n = sin(at.x); limit = n; var x = at; while x.y < limit { x += 1; } return x;"
    edits = edits_by_text(fragment(body, storage))
    assert edits["let n = sin(at.x);"].method is Method.REPEATED
    assert edits["limit = n;"].method is Method.REPEATED


def test_thousands_of_chained_statements_are_no_deep_recursion():
    body = "".join(f"let v{at + 1} = sin(v{at});\n" for at in range(3000))
    edits = editor_of(fragment(f"let v0 = at;\n{body}return v3000;")).edits
    assert sum(isinstance(edit, Edit) for edit in edits.values()) == 3000


def test_hundreds_of_chained_constants_are_no_deep_recursion():
    constants = "const c0 = 1.0;" + "".join(f"const c{at + 1} = c{at} * 1;" for at in range(500))
    (edit,) = editor_of(fragment("return at * c500;", constants)).edits.values()
    assert edit.method is Method.REMOVED
