"""The order of problems, and the commands that they offer."""

import shlex

import pytest

from gpulens._options import as_words
from pyengine.analysis.bottleneck import Bound
from pyengine.present.commands import command_on
from pyengine.present.html import markup
from pyengine.present.problems.problem import Area, Problem
from pyengine.present.problems.ranking import ranked
from pyengine.present.problems.wording import listed


def problem(area, kind, **figures):
    return Problem(area=area, kind=kind, text=kind, advice="", **figures)


ALL = [
    problem(Area.STARTUP, "download", cost_ms=4000),
    problem(Area.MEMORY, "leak"),
    problem(Area.GPU, "fragment", saving_ms=20),
    problem(Area.HITCH, "compile", cost_ms=210),
    problem(Area.BROWSER, "writes", saving_ms=7),
    problem(Area.SCRIPT, "function", cost_ms=11),
]


@pytest.mark.parametrize(
    ("bound", "order"),
    [
        (Bound.CPU, "function writes compile fragment leak download"),
        (Bound.GPU, "fragment writes compile function leak download"),
        (Bound.UNKNOWN, "fragment function writes compile leak download"),
        (Bound.DISPLAY, "compile leak download fragment function writes"),
    ],
)
def test_what_limits_the_frame_comes_before_a_lane_with_room_to_spare(bound, order):
    assert [each.kind for each in ranked(ALL, bound)] == order.split()


def test_a_command_keeps_the_target_and_options_and_a_label_stays_one_word():
    options = {"viewport": "800x600", "wait_for_expression": "a && b", "reload": False}
    label = "--draw=it's $(here)"
    pasted = command_on(["my game/?n=1&m=2", *as_words(options)], "lines", label)
    assert shlex.split(pasted) == [
        *("gpulens", "lines", "my game/?n=1&m=2", label),
        *("--viewport=800x600", "--wait-for-expression=a && b"),
    ]


def test_a_label_in_a_problem_stays_text_in_html():
    assert "<img" not in markup([listed([problem(Area.GPU, "<img src=x>")])])
