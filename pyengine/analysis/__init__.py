"""Everything derived from many frames, the same in the browser and in CPython."""
