"""Names a frame's draws after the user's own objects and lines, and finds them again by name."""
