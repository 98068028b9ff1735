"""GPU Lens, a WebGPU profiler. Names load on first use, so importing this costs almost nothing."""

import importlib
from typing import TYPE_CHECKING

from pyengine import __version__ as __version__

_MODULES = {
    "_bisect.function": ("bisect",),
    "_bisect.result": ("Bisection",),
    "_capture": ("Capture", "load_capture"),
    "_record": ("record",),
    "_errors": ("CaptureError", "Error", "InputError"),
    "_compare": ("Comparison", "compare"),
    "_measure": ("measure",),
    # The other measurements are found in the registry. Python keeps this one's name for itself.
    "_measurements.functions": ("try_shader",),
    "_measurements.results": ("Try",),
    "_sweep": ("Sweep", "sweep"),
}

if TYPE_CHECKING:
    from gpulens._bisect.function import bisect as bisect
    from gpulens._bisect.result import Bisection as Bisection
    from gpulens._capture import Capture as Capture
    from gpulens._capture import load_capture as load_capture
    from gpulens._compare import Comparison as Comparison
    from gpulens._compare import compare as compare
    from gpulens._errors import CaptureError as CaptureError
    from gpulens._errors import Error as Error
    from gpulens._errors import InputError as InputError
    from gpulens._measure import measure as measure
    from gpulens._measurements.functions import cpu as cpu
    from gpulens._measurements.functions import draws as draws
    from gpulens._measurements.functions import kernels as kernels
    from gpulens._measurements.functions import lines as lines
    from gpulens._measurements.functions import startup as startup
    from gpulens._measurements.functions import tiles as tiles
    from gpulens._measurements.functions import try_shader as try_shader
    from gpulens._measurements.functions import tune as tune
    from gpulens._measurements.functions import why as why
    from gpulens._measurements.results import Cpu as Cpu
    from gpulens._measurements.results import Draws as Draws
    from gpulens._measurements.results import Kernels as Kernels
    from gpulens._measurements.results import Lines as Lines
    from gpulens._measurements.results import Startup as Startup
    from gpulens._measurements.results import Tiles as Tiles
    from gpulens._measurements.results import Try as Try
    from gpulens._measurements.results import Tune as Tune
    from gpulens._measurements.results import Why as Why
    from gpulens._record import record as record
    from gpulens._sweep import Sweep as Sweep
    from gpulens._sweep import sweep as sweep
else:
    # Out of a type checker's sight, or it would accept any misspelt name.
    def __dir__() -> list[str]:
        return sorted([*__getattr__("__all__"), "__version__"])

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return sorted(
                [*(each for names in _MODULES.values() for each in names), *_registered()]
            )
        for module, names in _MODULES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        if not name.startswith("_") and (entry := _registered().get(name)):
            from gpulens._measurements import functions, results

            if name.islower():
                return getattr(functions, name, None) or functions.function_for(name)
            return results.result_type(entry)
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")

    def _registered() -> dict[str, object]:
        """Returns each measurement under the names of its function and of its result's class."""
        from keyword import iskeyword

        from pyengine.measurements.registry import MEASUREMENTS

        usable = (entry for entry in MEASUREMENTS if not iskeyword(entry.name))
        return {name: each for each in usable for name in (each.name, each.name.capitalize())}
