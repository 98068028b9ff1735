"""The engine: a canvas, a device, a scene, and a timing switch."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Self

from pyengine.capture.model import AdapterInfo, RawFrame, StreamCause, StreamInfo
from pyengine.capture.usage import DEVICE_LOST, Fault
from pyengine.engine.canvas import Canvas
from pyengine.engine.loop import FrameLoop
from pyengine.engine.outbox import Outbox
from pyengine.engine.running import RunningScene
from pyengine.engine.scene import Scene
from pyengine.engine.switch import Fetch, TimingSwitch
from pyengine.gpu import bridge
from pyengine.gpu.adapter import open_device
from pyengine.gpu.bridge import Js, now_ms
from pyengine.gpu.device import CpuLog, Device
from pyengine.gpu.errors import kind_of
from pyengine.protocol import (
    Faults,
    Problem,
    ProblemCause,
    Report,
    SceneLoaded,
    SourceStatus,
    StreamOpened,
)
from pyengine.usercode.blame import describe

# A scene that hangs the GPU loses every device that it gets, and the browser may then ban WebGPU.
_MAX_QUICK_LOSSES = 3
_QUICK_LOSS_FRAMES = 3
_WAY_ON = "Change a control or choose a scene to go on."


class Engine:
    """Draws a scene on a canvas. Use `await Engine.create(canvas)`, then `load_scene`."""

    def __init__(self, canvas: Js, report: Callable[[Report], None], fetch: Fetch | None) -> None:
        self._canvas = Canvas(canvas)
        self._screen = self._canvas.screen
        self._report = report
        self._fetch = fetch
        self._log = CpuLog()
        self._loop = FrameLoop(self._draw)
        self._on_error = bridge.callback(self._gpu_error)
        self._running: RunningScene | None = None
        self._name = ""
        self._resumed_values: dict[str, float] = {}
        self._outbox: Outbox | None = None
        self._streams = self._frame_number = self._revision = self._version = 0
        self._quick_losses = self._frame_at_last_loss = 0
        self._halted = self._lost = self._closed = False
        self._recovery: asyncio.Task[None] | None = None

    @classmethod
    async def create(
        cls,
        canvas: Js,
        *,
        report: Callable[[Report], None] | None = None,
        fetch: Fetch | None = None,
    ) -> Self:
        """Opens a device and returns an engine on it.

        `report` receives frames and problems. Without it, problems are printed.
        """
        engine = cls(canvas, report or _print_problems, fetch)
        await engine._open_device()
        return engine

    @property
    def adapter(self) -> AdapterInfo:
        """The adapter that the engine's device is on."""
        return self._adapter

    @property
    def is_gpu_timing_supported(self) -> bool:
        """Whether the adapter has timestamp queries."""
        return self._adapter.timestamps

    def set_gpu_timing_enabled(self, enabled: bool) -> None:
        """Turns timing on or off. The first enable takes effect once timing has loaded."""
        self._timing.set_enabled(bool(enabled))

    @property
    def gpu_frame_time_ms(self) -> float | None:
        """The time from a recent frame's opening marker to its closing one, both included.

        It is GPU time, not CPU time. None while timing is off, or if the latest frame was lost.
        """
        return self._timing.timer.frame_interval_ms if self._timing.timer else None

    @property
    def paused(self) -> bool:
        """Whether the engine has stopped drawing frames. Set it to pause or to go on."""
        return self._loop.paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._loop.paused = paused
        self._loop.wake()
        self._report_status()

    def step(self) -> None:
        """Pause, and draw one more frame."""
        self.paused = True
        self._loop.step()

    def resize(self, width: int, height: int) -> None:
        """Set the canvas size in device pixels."""
        limit = self._device.limits.maxTextureDimension2D
        size = (min(max(1, width), limit), min(max(1, height), limit))
        if size != (self._screen.width, self._screen.height):
            self._screen.width, self._screen.height = size
            self._report_status()
            if self._running:
                self._running.invalidate()
                self._work_changed(self._running)

    def load_scene(
        self,
        scene: type[Scene],
        parameters: Mapping[str, str | float] | None = None,
        *,
        name: str = "",
    ) -> None:
        """Sets a scene up and runs it. If it raises, the scene before it keeps running."""
        self._run(self._set_up(scene, parameters or {}), name or scene.__name__, StreamCause.START)

    def set_control(self, name: str, value: float) -> None:
        """Changes one of the scene's controls. The scene is rebuilt before its next frame."""
        if self._running is None:
            raise RuntimeError("No scene is loaded. Call load_scene() first.")
        self._running.set_control(name, value)
        if self._running.device.raw is self._device:
            self._work_changed(self._running)
        else:
            self._restart_scene(self._running)

    def close(self) -> None:
        """Stops drawing, reports the last frames and destroys the device."""
        self._closed = True
        if self._recovery:
            self._recovery.cancel()
        self._loop.close()
        self._timing.close(device_lost=False)
        self._close_stream()
        self._device.onuncapturederror = None
        self._on_error.destroy()
        self._device.destroy()

    def _draw(self) -> Js:
        if self._running is None or self._outbox is None or self._halted or self._lost:
            return None
        try:
            return self._submit_frame(self._running, self._outbox)
        except (Exception, SystemExit) as error:
            self._halt(*describe(error, "The scene raised ", type(self._running.scene)))
            return None

    def _submit_frame(self, running: RunningScene, outbox: Outbox) -> Js:
        start_ms = now_ms()
        timing = self._timing
        if timing.begin:
            running.device.accounts.ledger.restart()
        plan = running.next_plan()
        if plan.uses_screen:
            plan.set_screen(self._canvas.next_view())
        encoder = self._device.createCommandEncoder()
        descriptors: Sequence[Js] = plan.descriptors
        raw = None
        if timing.begin:
            raw = RawFrame(self._frame_number, plan.passes, (), round(start_ms, 3))
            descriptors = timing.begin(encoder, plan, raw)
        plan.encode(encoder, descriptors)
        if timing.end:
            timing.end(encoder)
        self._command_buffers[0] = encoder.finish()
        submit_ms = now_ms()
        self._queue.submit(self._command_buffers)
        encode_ms = round(now_ms() - start_ms, 3)
        if timing.resolve and raw:
            raw.cpu_encode_ms, raw.cpu_submit_ms = encode_ms, round(submit_ms, 3)
            raw.work_revision = self._revision
            raw.usage = running.device.accounts.end_frame(
                self._screen if plan.uses_screen else None
            )
            try:
                timing.resolve()
            except Exception as error:
                timing.fail(error)
        outbox.add_cpu(round(start_ms, 3), encode_ms)
        self._frame_number += 1
        return self._queue.onSubmittedWorkDone()

    async def _open_device(self) -> None:
        self._device, self._adapter = await open_device()
        self._queue = self._device.queue
        self._command_buffers = bridge.to_js([None])
        self._canvas.configure(self._device)
        self._device.onuncapturederror = self._on_error
        self._device.lost.then(self._device_lost)
        self._timing = TimingSwitch(
            self._device,
            supported=self._adapter.timestamps,
            log=self._log,
            deliver=self._deliver,
            changed=self._report_status,
            fetch=self._fetch,
        )
        self._lost = False
        self._report_status()

    def _set_up(self, scene: type[Scene], parameters: Mapping[str, str | float]) -> RunningScene:
        return RunningScene(scene, self._new_device(), self._screen, parameters)

    def _new_device(self) -> Device:
        return Device(self._device, self._adapter, self._log)

    def _run(self, running: RunningScene, name: str, cause: StreamCause | None) -> None:
        """Makes a scene the running one. With no `cause`, the stream goes on."""
        if cause is not StreamCause.DEVICE_LOSS:
            self._version = self._revision + 1
        if self._running:
            self._running.destroy()
        elif name == self._name:
            # This engine replaces a hung one, whose device went with it.
            cause = StreamCause.DEVICE_LOSS
        self._running, self._name = running, name
        if cause:
            self._open_stream(cause)
        self._work_changed(running)
        if self._lost and self._recovery is None:
            self._recovery = asyncio.ensure_future(self._recover())

    def _open_stream(self, cause: StreamCause) -> None:
        if self._timing.timer:
            self._timing.timer.stop()
        self._close_stream()
        self._streams += 1
        origin_ms = time.time() * 1000 - now_ms()
        stream = f"engine-{self._streams}"
        info = StreamInfo(stream, self._adapter, self._name, cause=cause, cpu_origin_ms=origin_ms)
        self._outbox = Outbox(info.id, self._report, self._oldest_pending)
        self._report(StreamOpened(info))

    def _work_changed(self, running: RunningScene) -> None:
        self._revision += 1
        description = (type(running.scene).__doc__ or "").strip().partition("\n")[0]
        values, numbers = dict(running.scene.values), (self._revision, self._version)
        self._report(SceneLoaded(self._name, description, running.controls, values, *numbers))
        self._halted = False
        # A paused picture would otherwise go on showing the old size, values or scene.
        self._loop.step()

    def _halt(self, message: str, detail: str) -> None:
        if not self._halted:
            self._halted = True
            if self._timing.timer:
                self._timing.timer.stop()
            self._report(Problem(ProblemCause.SCENE_ERROR, f"{message}\n{_WAY_ON}", detail))

    def _gpu_error(self, event: Js) -> None:
        self._report(Faults([Fault(kind_of(event.error), str(event.error.message))]))
        self._halt("WebGPU rejected the scene's work, so it has stopped.", event.error.message)

    def _device_lost(self, info: Js) -> None:
        if self._closed:
            return
        self._lost = True
        self._timing.close(device_lost=True)
        self._loop.forget_frames()
        self._close_stream()
        quick = self._frame_number - self._frame_at_last_loss <= _QUICK_LOSS_FRAMES
        self._quick_losses = self._quick_losses + 1 if quick else 0
        self._frame_at_last_loss = self._frame_number
        if self._quick_losses >= _MAX_QUICK_LOSSES:
            message = "The GPU device is lost each time this scene starts. Choose another scene."
        else:
            message = "The GPU device was lost. The scene restarts, and the history is kept."
            self._recovery = asyncio.ensure_future(self._recover())
        self._report(Faults([Fault(DEVICE_LOST, str(info.message))]))
        self._report(Problem(ProblemCause.DEVICE_LOST, message, str(info.message)))

    async def _recover(self) -> None:
        before = self._timing
        try:
            await self._open_device()
        except Exception as error:
            message = "The GPU device was lost, and no new one could be had. Reload the page."
            self._report(Problem(ProblemCause.NO_ADAPTER, message, str(error)))
        else:
            self._timing.set_enabled(before.wanted)
            if self._running:
                self._restart_scene(self._running)
        finally:
            self._recovery = None

    def _restart_scene(self, running: RunningScene) -> None:
        """Make the scene again on the new device."""
        scene = running.scene
        try:
            self._run(self._set_up(type(scene), scene.values), self._name, StreamCause.DEVICE_LOSS)
        except Exception as error:
            self._halted = False
            self._halt(*describe(error, "The scene raised ", type(scene)))

    def _close_stream(self) -> None:
        if self._outbox:
            self._outbox.flush()
            self._outbox = None

    def _deliver(self, frame: RawFrame) -> None:
        if self._outbox:
            self._outbox.add(frame)

    def _oldest_pending(self) -> int | None:
        return self._timing.timer.oldest_pending if self._timing.timer else None

    def _report_status(self) -> None:
        timing, size = self._timing, (self._screen.width, self._screen.height)
        self._report(SourceStatus(timing.state, timing.note, self.paused, *size, self._adapter))


def _print_problems(report: Report) -> None:
    if isinstance(report, Problem):
        print(report.message, report.detail, sep="\n")
