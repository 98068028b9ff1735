"""Programs for working on GPU Lens, run by `./run`. They are not installed."""
