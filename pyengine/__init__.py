"""GPU Lens as a library. Names load on first use, so importing this costs almost nothing."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from pyengine.analysis.arrays import load_capture
    from pyengine.capture.file import CaptureError
    from pyengine.capture.model import LostReason, PassType
    from pyengine.engine.engine import Engine
    from pyengine.engine.scene import Scene
    from pyengine.engine.work import ComputePass, Copy, Dispatch, Draw, Region, RenderPass, Work
    from pyengine.gpu.flags import BufferUsage, ShaderStage, TextureUsage
    from pyengine.protocol import Control
    from pyengine.timing.config import TimingConfig, TimingError, TimingStatus
    from pyengine.timing.manager import TimingManager

_MODULES = {
    "analysis.arrays": ("load_capture",),
    "capture.file": ("CaptureError",),
    "capture.model": ("LostReason", "PassType"),
    "engine.engine": ("Engine",),
    "engine.scene": ("Scene",),
    "engine.work": ("ComputePass", "Copy", "Dispatch", "Draw", "Region", "RenderPass", "Work"),
    "gpu.flags": ("BufferUsage", "ShaderStage", "TextureUsage"),
    "protocol": ("Control",),
    "timing.config": ("TimingConfig", "TimingError", "TimingStatus"),
    "timing.manager": ("TimingManager",),
}

__all__ = sorted(name for names in _MODULES.values() for name in names)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
