"""Measurements that take the GPU over for a while, such as replay."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyengine.engine.stage import Stage

#: Each module has `async def run(context: JobContext, options: Any)`, and is imported on first
#: use. It returns a dataclass, raises `ParameterError` for bad options, and may be cancelled.
_MODULES = {"draws": "pyengine.replay.draws", "tiles": "pyengine.replay.tiles"}


@dataclass(frozen=True, slots=True)
class JobContext:
    #: The frozen scene. `stage.plan` is its last frame, and the GPU is idle.
    stage: Stage
    frame_number: int
    #: Takes the fraction done, the stage's name, and a result so far or None.
    progress: Callable[[float, str, Any], None]


async def run_job(name: str, context: JobContext, options: Any) -> Any:
    return await importlib.import_module(_MODULES[name]).run(context, options)
