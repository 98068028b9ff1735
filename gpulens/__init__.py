"""GPU Lens, a WebGPU profiler. Names load on first use, so importing this costs almost nothing."""

import importlib
from typing import TYPE_CHECKING

from pyengine import __version__ as __version__

_MODULES = {
    "_capture": ("Capture", "load_capture"),
    "_record": ("record",),
    "_errors": ("CaptureError", "Error", "InputError"),
    "_compare": ("Comparison", "compare"),
    "_measure": ("measure",),
    "_replayed": ("Draws", "Kernels", "Tiles", "Why"),
    "_replays": ("draws", "kernels", "tiles", "why"),
    "_sweep": ("Sweep", "sweep"),
}

if TYPE_CHECKING:
    from gpulens._capture import Capture as Capture
    from gpulens._capture import load_capture as load_capture
    from gpulens._compare import Comparison as Comparison
    from gpulens._compare import compare as compare
    from gpulens._errors import CaptureError as CaptureError
    from gpulens._errors import Error as Error
    from gpulens._errors import InputError as InputError
    from gpulens._measure import measure as measure
    from gpulens._record import record as record
    from gpulens._replayed import Draws as Draws
    from gpulens._replayed import Kernels as Kernels
    from gpulens._replayed import Tiles as Tiles
    from gpulens._replayed import Why as Why
    from gpulens._replays import draws as draws
    from gpulens._replays import kernels as kernels
    from gpulens._replays import tiles as tiles
    from gpulens._replays import why as why
    from gpulens._sweep import Sweep as Sweep
    from gpulens._sweep import sweep as sweep
else:
    # Out of a type checker's sight, or it would accept any misspelt name.
    __all__ = sorted(name for names in _MODULES.values() for name in names)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
