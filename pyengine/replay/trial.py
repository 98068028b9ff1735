"""A trial is one thing to time: a pass, or a variant of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from pyengine.replay.executor import Script
from pyengine.replay.frame import Call

#: x, y, width, height
Rectangle = tuple[int, int, int, int]
NO_PIXELS: Rectangle = (0, 0, 0, 0)


@dataclass(frozen=True, eq=False)
class Trial(Script):
    #: Untimed copies that come first, and undo what earlier trials wrote to the pass's inputs.
    restoring: Script | None = None

    @property
    def size(self) -> int:
        """How many calls it takes to encode."""
        own = sum(len(part) if isinstance(part, range) else 1 for part in self.pieces)
        return own + 3 + (len(self.restoring.source) if self.restoring else 0)

    def prefix(self, count: int) -> Self:
        """Only the first `count` draws or dispatches."""
        ends = [i + 1 for i, call in enumerate(self.source) if call[0].startswith(("draw", "disp"))]
        return replace(self, parts=[range(ends[count - 1] if count else 0)])

    def scissored(self, rectangle: Rectangle) -> Self:
        """Every draw, held to the part of `rectangle` that lies inside its own scissor."""

        def parts() -> Iterator[range | Call]:
            yield "setScissorRect", rectangle
            start = 0
            for index, (method, arguments) in enumerate(self.source):
                if method == "setScissorRect":
                    yield from (range(start, index), (method, _overlap(arguments, rectangle)))
                    start = index + 1
            yield range(start, len(self.source))

        return replace(self, parts=list(parts()))


def _overlap(a: Sequence[int], b: Rectangle) -> Rectangle:
    left, top = max(a[0], b[0]), max(a[1], b[1])
    right, bottom = min(a[0] + a[2], b[0] + b[2]), min(a[1] + a[3], b[1] + b[3])
    return (left, top, right - left, bottom - top) if right > left and bottom > top else NO_PIXELS
