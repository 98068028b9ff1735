"""What a page asks of WebGPU and holds in memory: counts, sizes and leaks, over all its devices."""
