"""Measurements that take the GPU over for a while, such as replay."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyengine.engine.running import RunningScene
from pyengine.engine.switch import Fetch
from pyengine.gpu.device import Device
from pyengine.protocol import RemediableError

#: Each module has `async def run(context: JobContext, options: Any)`, and is imported on first
#: use. It returns a dataclass, raises `ParameterError` for bad options, and may be cancelled.
_MODULES = {"bench": "pyengine.bench.job"}
_REPLAY = "pyengine.engine.replay"


class JobError(RemediableError, RuntimeError):
    """A job failed for a reason that its message gives in full, so no traceback is shown."""


@dataclass(frozen=True, slots=True)
class JobContext:
    """What the engine gives a job to work with."""

    name: str
    #: The frozen scene. Its `plan` is its last frame.
    running: RunningScene | None
    #: For the job's own objects. The GPU is idle.
    device: Device
    fetch: Fetch
    frame_number: int
    #: Takes the fraction done, what is being done, and a result so far or None.
    progress: Callable[[float, str, Any], None]


async def run_job(context: JobContext, options: Any) -> Any:
    """Imports the job that `context` names, runs it and returns its result."""
    return await importlib.import_module(_MODULES.get(context.name, _REPLAY)).run(context, options)
