"""A source's `Problem`, as an error for the command line."""

from pyengine.protocol import Problem, ProblemCause
from webapp.host.errors import HostError, InputError


def problem_error(problem: Problem) -> HostError:
    if problem.cause is ProblemCause.BAD_INPUT:
        return InputError(problem.message)
    # The last line of a traceback names the exception.
    cause = problem.detail.strip().rpartition("\n")[2].strip()
    return HostError(
        problem.message if cause in problem.message else f"{problem.message} ({cause})"
    )
