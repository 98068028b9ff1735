"""The Shader tab's trials say which edit they were, and stay."""

import pytest

from pyengine.capture import codec
from pyengine.capture.estimate import ReplayQuality
from pyengine.measurements.edit.difference import changed_lines
from pyengine.measurements.edit.options import TryOptions
from pyengine.measurements.edit.saved import TRY, TryResult
from pyengine.measurements.edit.wording import which_edit
from pyengine.measurements.lines.saved import LINES
from pyengine.measurements.sections import sections
from pyengine.present.html import markup
from pyengine.protocol import JobFailed, Problem, ProblemCause
from tests.unit.dashboard.scripted import Scripted
from webapp.dashboard.tabs.shader.captions import outcome
from webapp.dashboard.tabs.shader.trials import Trials

CODE = "fn f() {\n  a();\n  b();\n}\n"


def trial(edited, shader="water"):
    figures = None, None, -20.0, (-21.0, -19.0), "faster"
    edit = changed_lines(CODE, edited)
    return TryResult(1, shader, ("main",), *figures, (), None, ReplayQuality(), edit=edit)


@pytest.mark.parametrize(
    ("edited", "words"),
    [
        (CODE.replace("b()", "c()"), "line 3 is now c();"),
        (CODE.replace("  a();\n", ""), "line 2 removed: a();"),
        (
            f"const k = 1;\n{CODE}".replace("b()", "c()"),
            "line 1 added: const k = 1; · line 3 is now c();",
        ),
        (CODE.replace("  ", "\t").replace("\n", "\r\n\r\n"), "the same code as the original"),
    ],
)
def test_a_trial_names_its_edit(edited, words):
    assert which_edit(trial(edited)) == words


def test_trials_outlast_the_next_listing_and_are_told_apart_when_saved():
    lens = Scripted()
    lens.draw(3)
    for edit, shader in (("<c>()", "water"), ("sky()", "sky"), ("d()", "water")):
        lens.measure(TRY, **codec.encode(trial(CODE.replace("b()", edit), shader)))
    lens.measure(LINES)
    latest, earlier, _ = outcome(Trials(lens.state).of("water"), edited_since=False).split("</p>")
    assert "line 3 is now d();" in latest and "line 3 is now &lt;c&gt;();" in earlier
    assert "line 3 is now sky();" in markup(sections(lens.save().measurements[1]))
    lens.move(pillars=5)
    assert all("pillars" in each.older for each in Trials(lens.state).of("water"))


def test_revert_takes_back_the_edits_error_and_no_other():
    lens = Scripted()
    source = lens.state.source
    lens.state.replay(TRY, TryOptions("water", "fn"))
    lens.state.receive(JobFailed(1, Problem(ProblemCause.BAD_INPUT, "The edited shader, line 1")))
    assert source.problems.shown
    source.forget_failure_of(TRY)
    assert source.problems.shown is None
    lens.state.receive(Problem(ProblemCause.SCENE_ERROR, "The scene raised"))
    source.forget_failure_of(TRY)
    assert source.problems.shown.message == "The scene raised"
