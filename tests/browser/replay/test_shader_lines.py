"""`lines` and `try` on a page's own shaders.

The times that they give are tested in tests/unit/replay/simulated.
"""

from pathlib import Path

import pytest

from pyengine.capture.estimate import Method
from pyengine.measurements.edit.options import TryOptions
from pyengine.measurements.edit.saved import TRY, TryResult
from pyengine.measurements.lines.options import LinesOptions
from pyengine.measurements.lines.saved import LINES, LinesResult, Stage
from pyengine.protocol import CompileShader, ProblemCause
from pyengine.replay.variant import STAGES
from pyengine.shader.editing.edits import Edit, Editor
from pyengine.shader.syntax import parse
from tests.browser.replay.conftest import INDEX, QUICK

KNOWN = INDEX.with_name("shaders.wgsl").read_text()
SCENES = Path(__file__).parents[3] / "pyengine" / "scenes"


def lines(page, **options):
    return page.result(LinesResult, LINES, LinesOptions(seconds=QUICK, **options))


def line_with(result, text):
    (found,) = (line for line in result.lines if text in line.text)
    return found


def tried(page, old="", new=""):
    return page.result(TryResult, TRY, TryOptions("known", KNOWN.replace(old, new), "", QUICK))


def refusal(page, job, options):
    page.start(job, options)
    problem = page.end().problem
    assert problem.cause is ProblemCause.BAD_INPUT
    return problem.message


def test_lines_of_each_stage_are_timed_and_the_page_goes_on(arm):
    page = arm("shaders.known&loop=paced&rounds=2")
    result = lines(page, pass_name="fragment", stage=Stage.FRAGMENT)
    assert line_with(result, "20%").time and line_with(result, "70%").time
    assert (result.pass_name, result.shader, result.code) == ("fragment", "known", KNOWN)
    assert [line.line for line in result.lines] == sorted(line.line for line in result.lines)
    assert all(KNOWN.split("\n")[line.line - 1].strip() == line.text for line in result.lines)
    moved = line_with(result, "var x = seed")
    assert (moved.time, bool(moved.note)) == (None, True)

    result = lines(page, pass_name="vertex", stage=Stage.VERTEX)
    assert line_with(result, "25%").time and line_with(result, "75%").time

    result = lines(page, draw="march")
    step, colour = line_with(result, "60%"), line_with(result, "40%")
    assert step.time and colour.time
    assert (step.method, colour.method) == (Method.REPEATED, Method.REMOVED)
    assert "march, red, paint" in refusal(page, LINES, LinesOptions(draw="nothing"))
    page.assert_unharmed(adds=0)


def test_hundreds_of_statements_compile_in_groups(arm):
    page = arm("shaders.generated&loop=paced&size=32x24&statements=200&rounds=100", frames=1)
    result = lines(page, stage=Stage.FRAGMENT)
    assert len(result.lines) > 200
    assert not any(line.invalid for line in result.lines)


def test_try_counts_what_changed_and_a_bad_edit_leaves_the_page_unharmed(arm):
    page = arm("shaders.known&loop=paced&rounds=2")
    same = tried(page)
    assert same.passes == ("compute", "vertex", "fragment")
    assert [(each.changed, each.max_difference) for each in same.outputs] == [(0, 0)] * 3

    left = "return select(second + third, vec4f(), at.x < 16);"
    result = tried(page, "return second + third;", left)
    assert (result.outputs[0].resource, result.outputs[0].changed_pct) == ("the canvas", 25)
    assert result.outputs[0].max_difference == 1
    reds = result.picture.rgb()[0 : 3 * 64 : 3]
    assert [red == 255 for red in reds] == [True] * 16 + [False] * 48

    (values, *_) = tried(page, "= colour;", "= colour + vec4f(0, 0, 0, 3);").outputs
    assert (values.resource, values.changed_pct) == ("values", 25)
    assert values.max_difference == pytest.approx(3)

    broken = TryOptions("known", KNOWN.replace("x * 3.7", "y * 3.7"), "a.wgsl")
    assert refusal(page, TRY, broken).startswith("a.wgsl, line 9, column 19: unresolved value 'y'")
    assert refusal(page, TRY, TryOptions("other", KNOWN)).endswith("Choose from: known.")
    page.assert_unharmed(adds=0)


def test_edit_that_writes_what_the_original_only_reads_is_undone(arm):
    page = arm("shaders.lookup&loop=paced")
    code = page.page.evaluate("kit.code").replace("read>", "read_write>")
    edited = code.replace("count += table;", "count += table; table += 1u;")
    result = page.result(TryResult, TRY, TryOptions("lookup", edited, "", QUICK))
    changed = [(each.resource, each.changed, each.max_difference) for each in result.outputs]
    assert changed == [("table", 1, 1), ("count", 0, 0)]
    page.assert_unharmed(adds=3)


def scene_modules():
    shared = [(SCENES / "wgsl" / name).read_text() for name in ("common.wgsl", "full_screen.wgsl")]
    camera = (SCENES / "wgsl" / "camera.wgsl").read_text()
    yield "\n".join([*shared, camera, (SCENES / "raymarch" / "raymarch.wgsl").read_text()])


def test_every_edit_of_all_the_language_compiles(arm):
    edited, language = [], INDEX.with_name("language.wgsl").read_text(encoding="utf-8")
    for module in map(parse, [language, *scene_modules()]):
        for entry in module.symbols.values():
            for stage in entry.attributes.keys() & STAGES:
                editor = Editor(module, entry, stage)
                edits = [edit for edit in editor.edits.values() if isinstance(edit, Edit)]
                edited += [(edit.text, editor.code([edit])) for edit in edits]
                edited.append(("all together", editor.code(edits)))

    async def errors(executor):
        await executor.freeze()
        questions = [CompileShader(executor.new_ref().handle, code) for _, code in edited]
        found = await executor.ask(questions)
        await executor.thaw()
        return found

    found = arm("shaders.known&loop=paced").with_executor(errors)
    assert len(found) > 100
    assert [(text, error) for (text, _), error in zip(edited, found, strict=True) if error] == []
