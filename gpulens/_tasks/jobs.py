"""Runs one of a source's jobs to its end."""

import itertools
import time
from collections.abc import Callable
from typing import Any

from gpulens._browser.interrupts import deferred_interrupt
from gpulens._errors import Error
from gpulens._listener import option, progress
from gpulens._sources.problems import problem_error
from gpulens._sources.source import Source
from pyengine.protocol import (
    CancelJob,
    JobDone,
    JobFailed,
    JobProgress,
    Problem,
    ProblemCause,
    Report,
    StartJob,
)

SILENCE_LIMIT_S = 300
_CANCEL_LIMIT_S = 5
_numbers = itertools.count(1)


def run_job(
    source: Source,
    name: str,
    options: Any = None,
    description: str = "",
    on_report: Callable[[Report], object] = lambda _: None,
    stream: str | None = None,
) -> Any:
    """Runs a job on a source, and returns its result. That and `options` are JSON values.

    Ctrl-C cancels the job, then raises `KeyboardInterrupt`. `on_report` hears every report.
    """
    job = next(_numbers)
    title = description or name
    with deferred_interrupt() as interrupt, progress(title) as advance:
        source.send(StartJob(job, name, options, stream))
        heard_at, activity = time.monotonic(), "starting"
        while not interrupt.requested:
            for report in source.poll(0.2):
                on_report(report)
                match report:
                    case JobProgress() if report.job == job:
                        heard_at, activity = time.monotonic(), report.activity
                        advance(f"{title}: {activity}", report.fraction)
                    case JobDone() if report.job == job:
                        return report.result
                    case JobFailed() if report.job == job:
                        raise problem_error(report.problem)
                    case Problem(cause=ProblemCause.DEVICE_LOST):
                        raise Error(
                            f"The GPU device was lost at this step: {activity}. One cause is "
                            "work that runs for too long, such as a loop that never ends."
                        )
                    case Problem():
                        raise problem_error(report)
            if time.monotonic() - heard_at > SILENCE_LIMIT_S:
                raise Error(
                    f"'{title}' made no progress in {SILENCE_LIMIT_S} s. "
                    f"Try a smaller {option('size')}."
                )
        _cancel(source, job)
    raise KeyboardInterrupt


def _cancel(source: Source, job: int) -> None:
    source.send(CancelJob(job))
    deadline = time.monotonic() + _CANCEL_LIMIT_S
    while time.monotonic() < deadline:
        if any(isinstance(r, JobDone | JobFailed) and r.job == job for r in source.poll(0.2)):
            return
