"""What the message service needs of an engine, and the public `Engine` keeps to itself."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping

from pyengine.capture.model import StreamCause
from pyengine.engine.engine import Engine
from pyengine.engine.precompile import precompile
from pyengine.engine.running import RunningScene
from pyengine.engine.scene import Scene
from pyengine.gpu.device import CpuLog, Device
from pyengine.gpu.texture import Screen
from pyengine.protocol import LoadScene, Resume
from pyengine.scenes import SCENE_NAMES

#: Takes a device, the screen, and the values of the version before if there is one.
Prepare = Callable[[Device, Screen, Mapping[str, float] | None], Awaitable[RunningScene]]


class ServiceEngine(Engine):
    """An `Engine` that can also be frozen, swap its scene and carry on from another."""

    @property
    def running(self) -> RunningScene | None:
        """The scene that is loaded, if there is one."""
        return self._running

    @property
    def halted(self) -> bool:
        """Whether an error has stopped the running scene."""
        return self._halted

    @property
    def demo_command(self) -> LoadScene | None:
        """The command that would load the running demo as it is. None for a user's scene."""
        values = {name: str(value) for name, value in self.checkpoint().values.items()}
        return LoadScene(self._name, values) if self._name in SCENE_NAMES else None

    async def precompile(self, scene: type[Scene]) -> None:
        """Compiles a demo scene's pipelines while the present scene goes on drawing."""
        await precompile(scene, self._new_device(), self._screen)

    @contextlib.asynccontextmanager
    async def frozen(self) -> AsyncIterator[tuple[RunningScene | None, Device, int]]:
        """Hold the loop with the GPU idle. Gives the scene, a device and the last frame number."""
        self._loop.held = True
        try:
            await self._loop.drained()
            running = None if self._halted or self._lost else self._running
            yield running, Device(self._device, self._adapter, CpuLog()), self._frame_number - 1
        finally:
            self._loop.held = False
            self._loop.wake()

    async def swap(self, name: str, prepare: Prepare) -> None:
        """Hold the loop while a scene is prepared, and then run it.

        Under the running scene's name it is a new version, which carries on in the same stream.
        """
        self._loop.held = True
        try:
            kept = self.checkpoint().values if name == self._name else None
            running = await prepare(self._new_device(), self._screen, kept)
        finally:
            self._loop.held = False
            self._loop.wake()
        if running.device.raw is not self._device:  # It was lost and replaced meanwhile.
            running = self._set_up(type(running.scene), running.scene.values)
        self._run(running, name, None if name == self._name else StreamCause.START)

    def leave_display(self, *, paced: bool) -> None:
        """Draws off screen from now on: at the display's pace, or as fast as the GPU can."""
        self._canvas.shown, self._loop.paced = False, paced

    def checkpoint(self) -> Resume:
        """Returns the state that another engine needs to carry on from this one."""
        values = self._running.changed_values if self._running else self._resumed_values
        counts = (self._streams, self._frame_number, self._revision)
        return Resume(*counts, self._name, values, self._timing.wanted, self.paused)

    def resume(self, state: Resume) -> None:
        """Carries on from another engine's `checkpoint`."""
        self._streams, self._frame_number = state.streams, state.frames
        self._revision, self._name, self._resumed_values = state.revision, state.scene, state.values
        self.paused = state.paused
        self.set_gpu_timing_enabled(state.timing)
