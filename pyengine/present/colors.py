"""Gives each pass one colour for every view."""

import functools
import itertools

from pyengine.present.html import ColorOf

# Neighbours differ in lightness as well as hue, since neighbouring passes are stacked together.
_PALETTE = (
    "#4e9fe5", "#f2a03d", "#3fbf9f", "#e8647c", "#b596f0", "#e3d15a", "#3a7fa6", "#f2a7c3",
    "#7fc45a", "#c9733f", "#86dbea", "#9a6cc9", "#c4e29a", "#c94f9b", "#f7cf9e", "#6b7fe0",
    "#a99b3c", "#a9c4f5", "#2f9468", "#f08a72", "#d9b8f2", "#a8574f", "#8fe3bd", "#b08f7a",
)  # fmt: skip
#: Of a band that adds up the lesser passes, or the lesser labels.
OTHER = "#677184"
_NAMES_KEPT = 8192


def new_colors() -> ColorOf:
    """Returns a function that gives each name it has not seen lately the next colour."""
    palette = itertools.cycle(_PALETTE)
    return functools.lru_cache(_NAMES_KEPT)(lambda _name: next(palette))
