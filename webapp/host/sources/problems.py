"""A source's `Problem`, as an error for the command line."""

import re

from pyengine.protocol import Problem, ProblemCause, SourceStatus, TimingState
from webapp.host.errors import HostError, InputError, QuietError

NO_TIMESTAMPS_REMEDY = (
    "Update the browser and the GPU's driver, or time it on the CPU with --gpu software."
)


def why_untimed(status: SourceStatus) -> str:
    remedy = NO_TIMESTAMPS_REMEDY if status.timing is TimingState.UNSUPPORTED else ""
    return f"{status.timing_note} {remedy}".strip()


def problem_error(problem: Problem) -> HostError:
    if problem.cause is ProblemCause.BAD_INPUT:
        return InputError(problem.message)
    if problem.cause is ProblemCause.IDLE:
        return QuietError(problem.message)
    message = problem.message
    if problem.cause is ProblemCause.SCENE_ERROR:
        # The rest is the way on in the dashboard.
        message = message.partition("\n")[0]
        if re.search(r", line \d+", message):
            return HostError(message)
    # The last line of a traceback names the exception.
    cause = problem.detail.strip().rpartition("\n")[2].strip()
    return HostError(message if cause in problem.message else f"{message} ({cause})")
