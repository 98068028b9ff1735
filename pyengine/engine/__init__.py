"""Runs a scene: encodes its frame, paces the loop, and offers timing its three hooks."""
