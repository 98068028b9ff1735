"""Drives an engine by protocol messages. This is what the engine worker runs."""

import asyncio
import traceback
from collections.abc import Callable
from typing import Any

from pyengine import protocol
from pyengine.capture import codec
from pyengine.engine.engine import Engine
from pyengine.engine.jobs import JobContext, run_job
from pyengine.engine.parameters import ParameterError
from pyengine.engine.switch import Fetch
from pyengine.gpu.adapter import NoAdapterError, NoWebGpuError
from pyengine.gpu.bridge import Js
from pyengine.protocol import Command, Problem, ProblemCause, Report
from pyengine.scenes import find_scene

_SOFTWARE_SIZE = (640, 360)
_HARDWARE_SIZE = (1280, 720)


class EngineService:
    def __init__(self, post: Callable[[str], object], fetch: Fetch) -> None:
        self._post = post
        self._fetch = fetch
        self._job: tuple[int, asyncio.Task[None]] | None = None
        self._deferred: list[Command] = []
        self.engine: Engine | None = None

    async def start(self, canvas: Js) -> None:
        try:
            self.engine = await Engine.create(canvas, report=self._report, fetch=self._fetch)
        except Exception as error:
            self._report(_problem(error, "GPU Lens could not open a GPU device"))
            return
        # The size that stands until the page says another; a headless run may never.
        self.engine.resize(*(_SOFTWARE_SIZE if self.engine.adapter.software else _HARDWARE_SIZE))

    def receive(self, text: str) -> None:
        self._handle(protocol.decode_command(text))

    def _handle(self, command: Command) -> None:
        if self.engine is None:
            return
        if isinstance(command, protocol.CancelJob):
            if self._job and self._job[0] == command.job:
                # A task cancelled before its first step would never run its clean-up.
                asyncio.get_event_loop().call_soon(self._job[1].cancel)
        elif self._job:
            # A job's frame is frozen: nothing may change the scene under it.
            self._deferred.append(command)
        else:
            try:
                self._obey(self.engine, command)
            except Exception as error:
                self._report(_problem(error, "The scene could not be started"))

    def _obey(self, engine: Engine, command: Command) -> None:
        match command:
            case protocol.SetTiming(enabled):
                engine.set_gpu_timing_enabled(enabled)
            case protocol.SetPaused(paused):
                engine.paused = paused
            case protocol.StepFrame():
                engine.step()
            case protocol.LoadScene(name, parameters):
                engine.load_scene(find_scene(name), parameters, name=name)
            case protocol.SetControl(name, value):
                engine.set_control(name, value)
            case protocol.Resize(width, height):
                engine.resize(width, height)
            case protocol.StartJob():
                self._job = (command.job, asyncio.ensure_future(self._run(engine, command)))

    async def _run(self, engine: Engine, command: protocol.StartJob) -> None:
        def progress(fraction: float, stage: str, partial: Any) -> None:
            self._report(protocol.JobProgress(command.job, fraction, stage, codec.encode(partial)))

        try:
            await self._fetch("timing")
            async with engine._frozen() as (stage, device, frame_number):
                context = JobContext(stage, device, self._fetch, frame_number, progress)
                result = await run_job(command.name, context, command.options)
            self._report(protocol.JobDone(command.job, codec.encode(result)))
        except asyncio.CancelledError:
            self._report(protocol.JobDone(command.job, None))
        except Exception as error:
            self._report(protocol.JobFailed(command.job, _problem(error, "The measurement failed")))
        self._job = None
        waiting, self._deferred = self._deferred, []
        for deferred in waiting:
            self._handle(deferred)

    def _report(self, report: Report) -> None:
        self._post(protocol.encode_message(report))


def _problem(error: Exception, what: str) -> Problem:
    causes = {
        NoWebGpuError: ProblemCause.NO_WEBGPU,
        NoAdapterError: ProblemCause.NO_ADAPTER,
        ParameterError: ProblemCause.BAD_INPUT,
    }
    if cause := causes.get(type(error)):
        return Problem(cause, str(error))
    detail = "".join(traceback.format_exception(error))
    return Problem(ProblemCause.SCENE_ERROR, f"{what}: {type(error).__name__}: {error}", detail)
