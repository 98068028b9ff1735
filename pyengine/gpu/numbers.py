"""NumPy's numbers as Python's own. WebGPU would get a typed array or a BigInt, and JSON nothing."""

from typing import Any


def plain(value: Any) -> Any:
    """Returns `value` with NumPy's scalars and arrays made plain, without importing NumPy."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(plain, value))
    return value.tolist() if type(value).__module__ == "numpy" else value
