"""Proves that a replayed frame writes the same bytes as the real one."""
