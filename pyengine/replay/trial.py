"""A trial is one thing to time: a pass, or a variant of it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from pyengine.replay.executor import CommandList
from pyengine.replay.frame import Call
from pyengine.replay.outline import Outline

#: x, y, width, height
Rectangle = tuple[int, int, int, int]
NO_PIXELS: Rectangle = (0, 0, 0, 0)


@dataclass(frozen=True, eq=False)
class Trial(CommandList):
    """A command list to time, with what must run before it so that its inputs are right."""

    #: Of `source`. None for a copy, which has no parts to time.
    outline: Outline | None = None
    #: Untimed copies that come first, and undo what earlier trials wrote to the pass's inputs.
    restoring: CommandList | None = None
    #: How many times it runs inside one timed span. The span then holds the restoring too, so
    #: only its difference from another trial with as many repeats is a time.
    repeats: int = 1
    #: It begins a playthrough: first the resources get back what they held when the frame began.
    rewinds: bool = False
    #: It goes on with a playthrough, so it runs right after the trial that is listed before it.
    follows: bool = False
    #: The frame's untimed work between that trial and this one.
    leading: Sequence[CommandList] = ()

    @cached_property
    def size(self) -> int:
        """How many calls it takes to encode."""
        own = sum(len(part) if isinstance(part, range) else 1 for part in self.pieces)
        own += sum(len(commands.source) for commands in self.leading)
        return self.repeats * (own + 3 + (len(self.restoring.source) if self.restoring else 0))

    def only(self, ranges: Sequence[range]) -> Self:
        """Returns the trial with only these draws or dispatches, which must be in order."""
        assert self.outline
        return replace(self, parts=list(self.outline.parts(ranges)))

    def prefix(self, count: int) -> Self:
        """Returns the trial with only its first `count` draws or dispatches."""
        return self.only([range(count)])

    def repeated(self, repeats: int) -> Self:
        """Returns the trial, set to run so many times inside one timed span."""
        return self if repeats == self.repeats else replace(self, repeats=repeats)

    def scissored(self, rectangle: Rectangle) -> Self:
        """Returns the trial with each draw held to `rectangle`, within its own scissor."""

        def parts() -> Iterator[range | Call]:
            yield "setScissorRect", rectangle
            scissors = self.outline.scissors if self.outline else []
            for part in self.pieces:
                if not isinstance(part, range):
                    yield part
                    continue
                start = part.start
                for place in scissors[
                    bisect_left(scissors, start) : bisect_left(scissors, part.stop)
                ]:
                    yield range(start, place)
                    yield "setScissorRect", _overlap(self.source[place][1], rectangle)
                    start = place + 1
                yield range(start, part.stop)

        return replace(self, parts=list(parts()))


def _overlap(given: Sequence[float], b: Rectangle) -> Rectangle:
    # WebGPU drops a fraction.
    x, y, width, height = map(int, given)
    left, top = max(x, b[0]), max(y, b[1])
    right, bottom = min(x + width, b[0] + b[2]), min(y + height, b[1] + b[3])
    return (left, top, right - left, bottom - top) if right > left and bottom > top else NO_PIXELS
