"""Measurements that take the GPU over for a while, such as replay."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyengine.engine.parameters import ParameterError
from pyengine.engine.running import RunningScene
from pyengine.engine.switch import Fetch
from pyengine.gpu.device import Device

#: Each module has `async def run(context: JobContext, options: Any)`, and is imported on first
#: use. It returns a dataclass, raises `ParameterError` for bad options, and may be cancelled.
_MODULES = {
    "draws": "pyengine.replay.draws",
    "tiles": "pyengine.replay.tiles",
    "bench": "pyengine.bench.job",
}


@dataclass(frozen=True, slots=True)
class JobContext:
    running: RunningScene | None
    #: For the job's own objects. The GPU is idle.
    device: Device
    fetch: Fetch
    frame_number: int
    #: Takes the fraction done, what is being done, and a result so far or None.
    progress: Callable[[float, str, Any], None]

    @property
    def scene(self) -> RunningScene:
        """The frozen scene. `running.plan` is its last frame."""
        if self.running is None:
            raise ParameterError("No scene is running, so there is no frame to replay.")
        return self.running


async def run_job(name: str, context: JobContext, options: Any) -> Any:
    return await importlib.import_module(_MODULES[name]).run(context, options)
