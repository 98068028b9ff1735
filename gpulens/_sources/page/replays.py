"""A tab's replay jobs, one at a time."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any

from gpulens._sources.page.code.locator import Locator
from gpulens._sources.page.executor import PageExecutor, as_text
from gpulens._sources.page.injector import Injector, Realm
from gpulens._sources.page.job import PlannerThread
from pyengine.measurements import registry
from pyengine.measurements.job import run_measurement
from pyengine.probe.inbox import Inbox
from pyengine.protocol import (
    HoldPage,
    ReplayAction,
    Report,
    SetPaused,
    SetTiming,
    StartJob,
    ThawPage,
    TimingState,
)
from pyengine.replay.executor import OptionError, ReplayError
from pyengine.replay.session import Progress

WAITING = "waiting for a whole frame"
_POLL_S = 0.01
_NO_TIMESTAMPS = "The page's adapter has no timestamp queries. `gpulens doctor` says more."
_GONE = "The page was closed or reloaded, or its worker ended, during the replay."


class Replays:
    """Starts and cancels the replay jobs of one tab."""

    def __init__(
        self,
        inbox: Inbox,
        injector: Injector,
        lock: AbstractContextManager[Any],
        patience_s: float,
        code: Locator,
    ) -> None:
        self._code = code
        self._inbox = inbox
        self._injector = injector
        self._lock = lock
        self._patience_s = patience_s
        #: Of the last replay, as in `PageExecutor`.
        self.notes: list[str] = []
        self._planner: PlannerThread | None = None
        #: While a replay runs, the state to leave the page in afterwards, by kind of command.
        self.deferred: dict[type, SetTiming | SetPaused] = {}

    def start(self, command: StartJob) -> None:
        """Runs the job in a thread of its own. Its progress and result arrive as reports."""

        async def plan(progress: Progress) -> Any:
            if not registry.find(command.name):
                raise OptionError(f"A page cannot run '{command.name}'.")
            progress(0, WAITING, None)
            async with self.executor(command.stream) as executor:
                return await run_measurement(command.name, executor, command.options, progress)

        self._planner = PlannerThread(command.job, plan, self._report)

    def cancel(self, job: int) -> None:
        """Cancels the job, if it is the one that is running."""
        if self._planner and self._planner.job == job:
            self._planner.cancel()

    def close(self) -> None:
        """Cancels any job, and waits for its thread."""
        if self._planner:
            self._planner.close()

    @contextlib.asynccontextmanager
    async def executor(self, stream: str | None = None) -> AsyncIterator[PageExecutor]:
        """Yields an executor for a stream, and restores the page's timing and pause afterwards.

        Meanwhile the page runs, to give a frame, and is timed, which names its passes.
        """
        inbox = self._inbox
        with self._lock:
            if self.deferred:
                raise ReplayError("Another replay is running.")
            found = inbox.find_stream(stream)
            if found is None:
                raise ReplayError("The page has no WebGPU device now, so nothing can be replayed.")
            info, realm, own_id = found
            if not info.adapter.timestamps:
                raise ReplayError(_NO_TIMESTAMPS)
            self.deferred = {SetTiming: SetTiming(inbox.timing), SetPaused: SetPaused(inbox.held)}
            self._injector.broadcast(SetPaused(False))
            self._injector.broadcast(SetTiming(True))

        def ask(request: ReplayAction) -> Future[str]:
            assert isinstance(realm, Realm)
            with self._lock:
                if inbox.find_stream(info.id) != found:
                    raise ReplayError(_GONE)
                number, answer = inbox.questions.open(realm, ReplayError(_GONE))
            text = as_text(request, id=number, stream=own_id)
            with self._lock:
                realm.tell(text)
            return answer

        def hold_all(held: bool) -> None:
            self._injector.tell_all(as_text(HoldPage() if held else ThawPage()))

        executor = PageExecutor(info, ask, hold_all, self._patience_s, self._code)
        try:
            await self._until_timed()
            yield executor
        finally:
            self.notes = executor.notes
            with self._lock:
                commands, self.deferred = self.deferred, {}
                for command in commands.values():
                    self._injector.broadcast(command)

    async def _until_timed(self) -> None:
        for _ in range(int(self._patience_s / _POLL_S)):
            with self._lock:
                status = self._inbox.status
            if status.timing is TimingState.ON:
                return
            await asyncio.sleep(_POLL_S)
        raise ReplayError(f"Timing did not come on in the page. {status.timing_note}".strip())

    def _report(self, report: Report) -> None:
        with self._lock:
            self._inbox.add(report)
