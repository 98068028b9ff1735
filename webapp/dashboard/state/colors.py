"""Gives each pass one colour for every view."""

# Neighbours differ in lightness as well as hue, since neighbouring passes are stacked together.
_PALETTE = (
    "#4e9fe5", "#f2a03d", "#3fbf9f", "#e8647c", "#b596f0", "#e3d15a", "#3a7fa6", "#f2a7c3",
    "#7fc45a", "#c9733f", "#86dbea", "#9a6cc9", "#c4e29a", "#c94f9b", "#f7cf9e", "#6b7fe0",
    "#a99b3c", "#a9c4f5", "#2f9468", "#f08a72", "#d9b8f2", "#a8574f", "#8fe3bd", "#b08f7a",
)  # fmt: skip
_NAMES_KEPT = 8192


class PassColors:
    def __init__(self) -> None:
        self._colors: dict[str, str] = {}
        self._given = 0

    def __getitem__(self, name: str) -> str:
        color = self._colors.pop(name, None)
        if color is None:
            color = _PALETTE[self._given % len(_PALETTE)]
            self._given += 1
            if len(self._colors) >= _NAMES_KEPT:
                del self._colors[next(iter(self._colors))]
        self._colors[name] = color
        return color
