"""A trial is one thing to time: a pass, or a variant of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from pyengine.engine.commands import Call
from pyengine.gpu.bridge import Js

#: x, y, width, height
Rectangle = tuple[int, int, int, int]

NO_PIXELS: Rectangle = (0, 0, 0, 0)


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
    #: The encoder's method that begins the pass. None for a copy.
    begin: str | None
    #: The trial's own, since the timer writes `timestampWrites` into it.
    descriptor: Js
    calls: Sequence[Call]
    #: Untimed copies that come first, and undo what earlier trials wrote to the pass's inputs.
    restoring: Sequence[Call] = ()

    def encode(self, encoder: Js) -> None:
        if self.begin is None:
            make_calls(encoder, self.calls)
            return
        target = getattr(encoder, self.begin)(self.descriptor)
        make_calls(target, self.calls)
        target.end()

    def prefix(self, count: int) -> Self:
        """Only the first `count` draws or dispatches."""
        ends = [
            index + 1
            for index, (method, _) in enumerate(self.calls)
            if method.startswith(("draw", "dispatch"))
        ]
        return replace(self, calls=self.calls[: ends[count - 1] if count else 0])

    def scissored(self, rectangle: Rectangle) -> Self:
        """Every draw, held to the part of `rectangle` that lies inside its own scissor."""
        calls = [
            (method, _overlap(arguments, rectangle) if method == "setScissorRect" else arguments)
            for method, arguments in self.calls
        ]
        return replace(self, calls=[("setScissorRect", rectangle), *calls])


def make_calls(target: Js, calls: Sequence[Call]) -> None:
    for method, arguments in calls:
        getattr(target, method)(*arguments)


def _overlap(a: Sequence[int], b: Rectangle) -> Rectangle:
    left, top = max(a[0], b[0]), max(a[1], b[1])
    right, bottom = min(a[0] + a[2], b[0] + b[2]), min(a[1] + a[3], b[1] + b[3])
    return (left, top, right - left, bottom - top) if right > left and bottom > top else NO_PIXELS
