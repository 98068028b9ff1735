"""What keeps the work for each of millions of rows out of Python's own loop."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from pyengine.frames.validity import CheckedFrame

T = TypeVar("T")

_MOST_PASSES_KEPT = 2**15


def formatted(template: str, *columns: Sequence[Any]) -> str:
    """Returns `template % row` for each row of the columns, joined."""
    cells: list[Any] = [None] * (len(columns) * len(columns[0]))
    for index, column in enumerate(columns):
        cells[index :: len(columns)] = column
    return template * len(columns[0]) % tuple(cells)


class PerLayout(Generic[T]):
    """Caches what depends only on a frame's passes. The frames must outlive it."""

    def __init__(self, make: Callable[[CheckedFrame], T]) -> None:
        self._make = make
        self._made: dict[int, T] = {}
        self._passes = 0

    def __call__(self, frame: CheckedFrame) -> T:
        """Returns the value for the frame's passes, and makes it the first time."""
        key = id(frame.raw.passes)
        if key not in self._made:
            # A page may give every frame new labels.
            if self._passes > _MOST_PASSES_KEPT:
                self._made, self._passes = {}, 0
            self._made[key] = self._make(frame)
            self._passes += len(frame.raw.passes)
        return self._made[key]
