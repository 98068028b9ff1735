"""Drives an engine by protocol messages. This is what the engine worker runs."""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from pyengine import protocol
from pyengine.capture import codec
from pyengine.engine.jobs import JobContext, JobError, run_job
from pyengine.engine.parameters import ParameterError
from pyengine.engine.service_engine import ServiceEngine
from pyengine.engine.switch import Fetch
from pyengine.gpu.adapter import NoGpuError
from pyengine.gpu.bridge import Js
from pyengine.protocol import Capability, Command, Problem, ProblemCause, Report
from pyengine.scenes import find_scene
from pyengine.usercode.blame import describe

if TYPE_CHECKING:
    from pyengine.engine.reload.versions import Versions

_SOFTWARE_SIZE = (640, 360)
_HARDWARE_SIZE = (1280, 720)
_DRAWING = (protocol.StepFrame, protocol.LoadScene, protocol.SetControl)
_OF_PAGES = (Capability.SETTLED_PAUSE, Capability.TRACKS)
HELLO = protocol.Hello(tuple(each for each in Capability if each not in _OF_PAGES))


class EngineService:
    """Obeys commands that arrive as text, and posts the engine's reports as text.

    `watch` tells the page whether silence would now mean that a user's scene hangs, and gives it
    the command that would then bring the last good scene back, or empty text.
    """

    def __init__(
        self,
        post: Callable[[str], object],
        fetch: Fetch,
        watch: Callable[[bool, str], object] = lambda *_: None,
    ) -> None:
        self._watch = watch
        self._own: Versions | None = None
        self._loading: asyncio.Task[None] | None = None
        self._post = post
        self._fetch = fetch
        self._job: tuple[int, asyncio.Task[None]] | None = None
        self._deferred: list[Command] = []
        self._compiled: set[str] = set()
        self._next_size: protocol.Resize | None = None
        self.engine: ServiceEngine | None = None

    async def start(self, canvas: Js) -> None:
        """Posts `Hello` and creates the engine, or posts why there is no device."""
        self._report(HELLO)
        try:
            self.engine = await ServiceEngine.create(canvas, report=self._relay, fetch=self._fetch)
        except Exception as error:
            self._report(_problem(error, "GPU Lens could not open a GPU device"))
            return
        # The size that stands until the page says another; a headless run may never.
        self.engine.resize(*(_SOFTWARE_SIZE if self.engine.adapter.software else _HARDWARE_SIZE))

    def receive(self, text: str) -> None:
        """Obeys one encoded command. During a job or a load, most commands wait."""
        self._handle(protocol.decode_command(text))

    def checkpoint(self) -> str:
        """The command with which another engine would carry on from this one."""
        assert self.engine
        state = self.engine.checkpoint()
        # If the running scene hangs, it may be on these very values.
        state = state if self._loading or self._job else dataclasses.replace(state, values={})
        return protocol.encode_message(state)

    def _handle(self, command: Command) -> None:
        if self.engine is None:
            return
        if isinstance(command, protocol.CancelJob):
            if self._job and self._job[0] == command.job:
                # A task cancelled before its first step would never run its clean-up.
                asyncio.get_event_loop().call_soon(self._job[1].cancel)
        elif self._job or self._loading:
            # A job's frame is frozen, and a load is half done: nothing may change under them.
            self._deferred.append(command)
        else:
            try:
                self._obey(self.engine, command)
            except Exception as error:
                self._report(_problem(error, "The scene could not be started"))

    def _obey(self, engine: ServiceEngine, command: Command) -> None:
        draws = isinstance(command, _DRAWING) or command == protocol.SetPaused(False)
        if draws and (size := self._next_size):
            self._next_size = None
            engine.resize(size.width, size.height)
        match command:
            case protocol.SetTiming(enabled):
                engine.set_gpu_timing_enabled(enabled)
            case protocol.SetPaused(paused):
                engine.paused = paused
            case protocol.LeaveDisplay(paced):
                engine.leave_display(paced=paced)
            case protocol.StepFrame():
                engine.step()
            case protocol.LoadScene(name, _, None) if self._is_worth_precompiling(engine, name):
                step = engine.precompile(find_scene(name))
                self._compiled.add(name)
                self._deferred.append(command)
                self._loading = asyncio.ensure_future(self._load(step))
            case protocol.LoadScene(name, parameters, None):
                engine.load_scene(find_scene(name), parameters, name=name)
                self._compiled.add(name)
                if self._own:
                    self._own.close()
            case protocol.LoadScene():
                from pyengine.engine.reload.versions import Versions

                self._own = self._own or Versions(engine, self._fetch, self._watch)
                self._loading = asyncio.ensure_future(self._load(self._own.load(command)))
            case protocol.Resume():
                engine.resume(command)
            case protocol.SetControl() if engine.running is None:
                raise ParameterError("No scene is running. Save your file, or choose a scene.")
            case protocol.SetControl(name, value):
                engine.set_control(name, value)
            case protocol.Resize() if engine.paused and engine.running:
                # One frame at the new size would take the place of the statistics being read.
                self._next_size = command
            case protocol.Resize(width, height):
                engine.resize(width, height)
            case protocol.StartJob():
                self._job = (command.job, asyncio.ensure_future(self._run(engine, command)))

    def _is_worth_precompiling(self, engine: ServiceEngine, name: str) -> bool:
        """Returns whether to compile a demo scene's pipelines before it is loaded.

        SwiftShader compiles at the first draw, so it would gain nothing.
        """
        return bool(engine.running) and not engine.adapter.software and name not in self._compiled

    async def _load(self, step: Awaitable[Problem | None]) -> None:
        try:
            if problem := await step:
                self._report(problem)
        finally:
            self._loading = None
            self._carry_on()

    def _relay(self, report: Report) -> None:
        idle = not (self._job or self._loading)
        own = self._own if idle and self._own and self._own.is_running else None
        if own and isinstance(report, Problem) and report.cause is ProblemCause.SCENE_ERROR:
            self._loading = asyncio.ensure_future(self._load(own.recover(report)))
        else:
            self._report(report)

    async def _run(self, engine: ServiceEngine, command: protocol.StartJob) -> None:
        def progress(fraction: float, activity: str, partial: Any) -> None:
            self._report(
                protocol.JobProgress(command.job, fraction, activity, codec.encode(partial))
            )

        # Only a new engine ends a job that is stuck in a user's code, and it needs the scene.
        scene = engine.demo_command or (self._own.command if self._own else None)
        self._watch(False, protocol.encode_message(scene) if scene else "")
        try:
            await self._fetch("timing")
            async with engine.frozen() as (running, device, frame_number):
                context = JobContext(
                    command.name, running, device, self._fetch, frame_number, progress
                )
                result = await run_job(context, command.options)
            self._report(protocol.JobDone(command.job, codec.encode(result)))
        except asyncio.CancelledError:
            self._report(protocol.JobDone(command.job, None))
        except Exception as error:
            self._report(protocol.JobFailed(command.job, _problem(error, "The measurement failed")))
        self._job = None
        self._carry_on()

    def _carry_on(self) -> None:
        if self._own:
            self._own.watch_running()
        waiting, self._deferred = self._deferred, []
        for deferred in waiting:
            self._handle(deferred)

    def _report(self, report: Report) -> None:
        self._post(protocol.encode_message(report))


def _problem(error: Exception, what: str) -> Problem:
    if isinstance(error, NoGpuError):
        return Problem(error.cause, str(error))
    if isinstance(error, ParameterError):
        return Problem(ProblemCause.BAD_INPUT, str(error), remedy=error.remedy)
    if isinstance(error, JobError):
        return Problem(ProblemCause.SCENE_ERROR, str(error), remedy=error.remedy)
    return Problem(ProblemCause.SCENE_ERROR, *describe(error, f"{what}: "))
