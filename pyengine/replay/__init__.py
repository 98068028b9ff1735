"""Times draws and screen tiles, which WebGPU cannot, by replaying parts of a recorded frame.

An `executor` freezes a `frame`; `frozen` gives a pass its real inputs, `trial` makes variants of
it, `sampler` repeats them, and `draws` and `tiles` take differences between them. Nothing here
touches WebGPU, so it runs in CPython as it does in Pyodide.
"""
