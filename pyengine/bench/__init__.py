"""The boundary benchmark. Names load on first use, because the engine fetches NumPy only then."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyengine.bench.api import benchmark
    from pyengine.bench.case import Case
    from pyengine.bench.errors import BenchError

_MODULES = {"BenchError": "errors", "Case": "case", "benchmark": "api"}

__all__ = ["BenchError", "Case", "benchmark"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
