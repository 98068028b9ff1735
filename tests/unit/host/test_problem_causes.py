"""Which line of a problem's detail is quoted as its cause."""

import pytest

from gpulens._sources.problems import problem_error
from pyengine.protocol import Problem, ProblemCause

CAUSE = "The size exceeds the limit."
CONTEXT = " - While validating the descriptor.\n - While calling createBuffer().\n"
FRAMES = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    g()\n'


@pytest.mark.parametrize(
    "detail",
    [
        f"{CAUSE}\n{CONTEXT}",
        f"{CAUSE}\n    at f (main.js:1:2)\n    at g (main.js:3:4)",
        f"{FRAMES}{CAUSE}\n",
        f"{FRAMES}KeyError: 1\n\nDuring handling, another occurred:\n\n{FRAMES}{CAUSE}\n{CONTEXT}",
    ],
    ids=["WebGPU", "JavaScript", "Python", "chained"],
)
def test_the_cause_is_quoted_and_not_the_context_that_follows_it(detail):
    error = problem_error(Problem(ProblemCause.INTERNAL, "It failed.", detail))
    assert str(error) == f"It failed. ({CAUSE})"
