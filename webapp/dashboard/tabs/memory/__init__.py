"""The Memory tab: GPU memory over time, leaks, counts and errors."""
