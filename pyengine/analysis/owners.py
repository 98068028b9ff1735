"""Maps draws to their pixels on a pass's picture, and back."""

import bisect
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyengine.capture.codec import DecodeError
from pyengine.capture.pictures import Owners, Spans

#: Fewer of the picture's pixels than this are hard to find without a mark.
_TINY_SHARE = 0.001


class Patch(NamedTuple):
    """The pixels of some draws."""

    #: By row from the top, then by column.
    mask: NDArray[np.bool_]
    #: How many other draws have pixels in it, because they were not told apart from these.
    others: int

    @property
    def share(self) -> float:
        """The part of the picture that the pixels cover, from 0 to 1."""
        return float(self.mask.mean())

    @property
    def tiny(self) -> bool:
        """Whether the patch has pixels, but too few to find without a mark."""
        return 0 < self.share < _TINY_SHARE

    @property
    def spot(self) -> tuple[int, int] | None:
        """The x and y of its pixel nearest to its centre, which may itself be another draw's."""
        ys, xs = np.nonzero(self.mask)
        if not len(xs):
            return None
        nearest = np.argmin((xs - xs.mean()) ** 2 + (ys - ys.mean()) ** 2)
        return int(xs[nearest]), int(ys[nearest])


class OwnerMap:
    """Looks up which draws own which pixels. Raises `DecodeError` for damaged owners."""

    def __init__(self, owners: Owners) -> None:
        self.size = (owners.width, owners.height)
        self._slices: tuple[Spans, ...] = ((), *owners.slices)
        self._numbers = np.frombuffer(owners.numbers(), "<u2").reshape(owners.height, owners.width)
        if self._numbers.max() >= len(self._slices):
            raise DecodeError("a picture has pixels of draws that it does not list")

    def draws_at(self, x: int, y: int) -> Spans:
        """Returns the draws that a pixel may belong to. Empty where nothing was drawn."""
        inside = 0 <= x < self.size[0] and 0 <= y < self.size[1]
        return self._slices[int(self._numbers[y, x])] if inside else ()

    def patch(self, draws: Spans) -> Patch:
        """Returns the pixels that may belong to these draws."""
        shared = [overlap(spans, draws) for spans in self._slices]
        others = sum(count(s) - own for s, own in zip(self._slices, shared, strict=True) if own)
        return Patch(np.array(shared, bool)[self._numbers], others)


def count(draws: Spans) -> int:
    """Returns how many draws the spans hold."""
    return sum(stop - start for start, stop in draws)


def overlap(few: Spans, many: Spans) -> int:
    """How many draws are in both. Each is in draw order."""
    total = 0
    for start, stop in few:
        at = bisect.bisect_right(many, start, key=lambda span: span[1])
        while at < len(many) and many[at][0] < stop:
            total += min(stop, many[at][1]) - max(start, many[at][0])
            at += 1
    return total
