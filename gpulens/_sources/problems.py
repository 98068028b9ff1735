"""Turns a source's problems into errors and messages for the user."""

import re
from collections import Counter

from gpulens._errors import Error, InputError, QuietError
from gpulens._listener import option
from pyengine.capture.model import LostReason
from pyengine.protocol import Problem, ProblemCause, SourceStatus, TimingState

GPU_BUSY = "It is still compiling the shaders, or one frame takes that long."


def no_timestamps_remedy() -> str:
    """Returns what the user can do about a GPU that has no timestamps."""
    software = option("gpu", "software")
    return f"Update the browser and the GPU's driver, or time it on the CPU with {software}."


def why_no_times(lost: Counter[LostReason]) -> str:
    """Returns a message that says why no pass got a time, from the counts of lost samples."""
    if not lost:
        return "Those frames have no render or compute pass, and WebGPU can time nothing else."
    reason = lost.most_common(1)[0][0]
    if reason in (LostReason.ABANDONED, LostReason.READBACK_BUSY):
        return (
            f"The GPU had finished none of those frames when the recording ended. {GPU_BUSY} "
            "Record for longer, or wait until the page is ready with "
            f"{option('wait_for_expression')}."
        )
    blames_the_gpu = reason in (LostReason.UNWRITTEN, LostReason.REVERSED, LostReason.STALE)
    remedy = " Run `gpulens doctor`." if blames_the_gpu else ""
    return f"No pass in those frames got a time, because {reason.explanation}.{remedy}"


def why_untimed(status: SourceStatus) -> str:
    """Returns a message that says why timing is not on, with the remedy if there is one."""
    remedy = no_timestamps_remedy() if status.timing is TimingState.UNSUPPORTED else ""
    return f"{status.timing_note} {remedy}".strip()


def problem_error(problem: Problem) -> Error:
    """Returns the error to raise for a problem that a source has reported."""
    message = problem.message
    if remedy := problem.remedy:
        message += f" {remedy.words} {' or '.join(map(option, remedy.options))}."
    if problem.cause is ProblemCause.BAD_INPUT:
        return InputError(message)
    if problem.cause is ProblemCause.IDLE:
        return QuietError(message)
    if problem.cause is ProblemCause.SCENE_ERROR:
        # The rest is the way on in the dashboard.
        message = message.partition("\n")[0]
        if re.search(r", line \d+", message):
            return Error(message)
    cause = _cause_in(problem.detail)
    return Error(message if cause in problem.message else f"{message} ({cause})")


def _cause_in(detail: str) -> str:
    """Returns the line of a traceback that names the exception, or else the first line."""
    after_frames = re.sub(r'(?s).*\n  File "[^\n]*', "", detail, count=1)
    lines = [line.strip() for line in after_frames.splitlines() if line[:1].strip()]
    naming = [line for line in lines if re.match(r"[\w.]+Error:", line)]
    return next(iter(naming + lines), "")
