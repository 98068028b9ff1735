"""Runs a replay's planner for a page, in a thread of its own, while the caller polls."""

import asyncio
import contextlib
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from pyengine.capture import codec
from pyengine.protocol import JobDone, JobFailed, JobProgress, Problem, ProblemCause, Report
from pyengine.replay.executor import NoFrameError, OptionError, ReplayError
from pyengine.replay.session import Progress

_END_WAIT_S = 5


class PlannerThread:
    """Runs one job, and reports its progress and then `JobDone` or `JobFailed`."""

    def __init__(
        self, job: int, plan: Callable[[Progress], Awaitable[Any]], report: Callable[[Report], None]
    ) -> None:
        self.job = job
        self._plan = plan
        self._report = report
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(self._run())
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        """Asks the job to stop, without waiting. It then reports `JobDone` with no result."""
        # Its loop is closed if it has just ended.
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._task.cancel)

    def close(self) -> None:
        """Cancels the job, and waits a few seconds for its thread to end."""
        self.cancel()
        self._thread.join(_END_WAIT_S)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(asyncio.wait([self._task]))

    async def _run(self) -> None:
        def progress(fraction: float, activity: str, partial: Any) -> None:
            self._report(JobProgress(self.job, fraction, activity, codec.encode(partial)))

        try:
            self._report(JobDone(self.job, codec.encode(await self._plan(progress))))
        except asyncio.CancelledError:
            self._report(JobDone(self.job, None))
        except Exception as error:
            self._report(JobFailed(self.job, _problem(error)))


def _problem(error: Exception) -> Problem:
    if isinstance(error, OptionError):
        return Problem(ProblemCause.BAD_INPUT, str(error), remedy=error.remedy)
    if isinstance(error, NoFrameError):
        return Problem(ProblemCause.IDLE, str(error))
    if isinstance(error, ReplayError):
        return Problem(ProblemCause.SCENE_ERROR, str(error), remedy=error.remedy)
    return Problem(ProblemCause.INTERNAL, f"The replay failed: {type(error).__name__}: {error}")
