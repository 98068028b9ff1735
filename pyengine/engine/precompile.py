"""Compiles a demo scene's pipelines side by side, so that loading it finds them cached.

A scene's own calls compile one after another, and the picture stands still meanwhile.
"""

import asyncio
import contextlib
from typing import Any

from pyengine.engine.parameters import control_values
from pyengine.engine.scene import Scene
from pyengine.gpu.bridge import Js
from pyengine.gpu.device import CpuLog, Device
from pyengine.gpu.texture import Screen

_PIPELINE_CALLS = ("createRenderPipeline", "createComputePipeline")
_LONGEST_WAIT_S = 2


class _BackgroundDevice(Device):
    """Gives a promise in place of each pipeline."""

    def __init__(self, device: Device) -> None:
        super().__init__(device.raw, device.adapter, CpuLog())
        self.compiling: list[asyncio.Future[Js]] = []

    def _create(self, name: str, members: dict[str, Any]) -> Js:
        if name not in _PIPELINE_CALLS:
            return super()._create(name, members)
        self.compiling.append(asyncio.ensure_future(super()._create(f"{name}Async", members)))
        return self.compiling[-1]


async def precompile(scene_class: type[Scene], device: Device, screen: Screen) -> None:
    """Compiles a scene's pipelines by an extra `setup`, so it is not for users' scenes.

    Whatever fails here fails again in the load, which reports it.
    """
    background = _BackgroundDevice(device)
    with contextlib.suppress(Exception):
        scene = scene_class(background, screen)
        scene.values = control_values(tuple(scene.controls()), {})
        scene.setup()
    for resource in background.resources:
        resource.destroy()
    outcomes = asyncio.gather(*background.compiling, return_exceptions=True)
    await asyncio.wait([outcomes], timeout=_LONGEST_WAIT_S)
