"""Frames that came late: finding them, their causes, and what they cost in smoothness."""
