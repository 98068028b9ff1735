"""Turns the frames of a page's stacks into the user's own files, lines and function names."""
