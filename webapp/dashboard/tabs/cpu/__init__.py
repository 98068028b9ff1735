"""The CPU tab: the lanes of a frame, its flame graph, and its functions and WebGPU calls."""
