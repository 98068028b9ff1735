"""The one measurement at a time that the dashboard may ask of the engine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyengine.capture import codec
from pyengine.protocol import CancelJob, Command, JobDone, JobFailed, JobProgress, Problem, StartJob


@dataclass(slots=True)
class RunningJob:
    """A measurement that has been started, with its progress so far."""

    id: int
    name: str
    on_done: Callable[[Any], None]
    fraction: float = 0.0
    activity: str = "Starting"
    #: The latest result so far, encoded.
    partial: Any = None
    cancelled: bool = False


class Jobs:
    """Starts and cancels measurements, and follows their reports."""

    def __init__(self, send: Callable[[Command], None]) -> None:
        self.running: RunningJob | None = None
        #: The name of the last job that failed, and its problem.
        self.failure: tuple[str, Problem] | None = None
        self._send = send
        self._started = 0

    def start(
        self, name: str, options: Any, on_done: Callable[[Any], None], stream: str | None = None
    ) -> None:
        """Starts a job, unless one is running.

        `on_done` gets the encoded result, unless the job fails or is cancelled.
        """
        if self.running is None:
            self._started += 1
            self.running = RunningJob(self._started, name, on_done)
            self._send(StartJob(self._started, name, codec.encode(options), stream))

    def cancel(self) -> None:
        """Asks the source to stop the running job, which stays `running` until it has."""
        if self.running:
            self.running.cancelled = True
            self._send(CancelJob(self.running.id))

    def receive(self, report: JobProgress | JobDone | JobFailed) -> None:
        """Updates the running job from a report, and ignores those about any other."""
        job = self.running
        if job is None or job.id != report.job:
            return
        if isinstance(report, JobProgress):
            job.fraction, job.activity = report.fraction, report.activity
            job.partial = job.partial if report.partial is None else report.partial
            return
        self.running = None
        if isinstance(report, JobFailed):
            self.failure = job.name, report.problem
        elif report.result is not None:
            job.on_done(report.result)
