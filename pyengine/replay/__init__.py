"""Times what WebGPU cannot, such as single draws, by replaying parts of a recorded frame.

An `executor` freezes a `frame`; `frozen` gives a pass its real inputs, `trial` makes variants of
it, and `sampler` repeats them. The jobs in `pyengine.measurements` take differences between those.
Nothing here touches WebGPU, so it runs in CPython as it does in Pyodide.
"""
