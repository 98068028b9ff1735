"""Times draws and screen tiles, which WebGPU cannot, by replaying parts of a frozen frame.

`frozen` gives a pass its real inputs, `trial` makes variants of it, `sampler` repeats them, and
`draws` and `tiles` are the jobs that take differences between them.
"""
