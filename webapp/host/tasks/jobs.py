"""Running one of a source's jobs from the command line, with a progress bar."""

import itertools
import time
from typing import Any

from pyengine.protocol import CancelJob, JobDone, JobFailed, JobProgress, Problem, StartJob
from webapp.host.browser.interrupts import deferred_interrupt
from webapp.host.errors import HostError
from webapp.host.output.terminal import plain, progress_bar
from webapp.host.sources.problems import problem_error
from webapp.host.sources.source import Source

SILENCE_LIMIT_S = 300
_CANCEL_LIMIT_S = 5
_numbers = itertools.count(1)


def run_job(source: Source, name: str, options: Any = None, description: str = "") -> Any:
    """The job's result. It and `options` are JSON values.

    Ctrl-C cancels the job, then raises `KeyboardInterrupt`. Other reports meanwhile are dropped.
    """
    job = next(_numbers)
    title = description or name
    with deferred_interrupt() as interrupt, progress_bar() as bar:
        task = bar.add_task(plain(title), total=1)
        source.send(StartJob(job, name, options))
        heard_at = time.monotonic()
        while not interrupt.requested:
            for report in source.poll(0.2):
                match report:
                    case JobProgress() if report.job == job:
                        heard_at = time.monotonic()
                        text = plain(f"{title}: {report.activity}", 70)
                        bar.update(task, completed=report.fraction, description=text)
                    case JobDone() if report.job == job:
                        return report.result
                    case JobFailed() if report.job == job:
                        raise problem_error(report.problem)
                    case Problem():
                        raise problem_error(report)
            if time.monotonic() - heard_at > SILENCE_LIMIT_S:
                raise HostError(
                    f"'{title}' made no progress in {SILENCE_LIMIT_S} s. Try a smaller --size."
                )
        _cancel(source, job)
    raise KeyboardInterrupt


def _cancel(source: Source, job: int) -> None:
    source.send(CancelJob(job))
    deadline = time.monotonic() + _CANCEL_LIMIT_S
    while time.monotonic() < deadline:
        if any(isinstance(r, JobDone | JobFailed) and r.job == job for r in source.poll(0.2)):
            return
