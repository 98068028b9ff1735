"""Experiments on work that a frame repeats, spreads thin, or does at a needless size."""
