"""Prices fixes to a page's WebGPU calls, by making the frozen frame's calls again, changed."""
