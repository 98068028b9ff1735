"""Everything derived from raw frames, the same in the browser and in CPython.

`clock`, `validity` and `durations` use the standard library alone, because the engine shares
them and must not wait for NumPy.
"""
