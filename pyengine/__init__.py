"""GPU Lens as a library. Names load on first use, so importing this costs almost nothing."""

__version__ = "0.1.0"
