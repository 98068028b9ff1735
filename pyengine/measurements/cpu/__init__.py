"""`cpu`: the lanes of a frame or run, and the functions and WebGPU calls in them."""
