"""One frame's arithmetic. Standard library only, because the engine must not wait for NumPy."""
