"""What a render pass drew, small enough to keep with its times."""

import base64
import zlib
from dataclasses import dataclass
from typing import Any, Self

from pyengine.capture.codec import DecodeError

MAX_PICTURE_SIDE = 2048

#: Draws, as the start and the stop of each range of neighbours.
Spans = tuple[tuple[int, int], ...]


def check_sides(*sides: int) -> None:
    """Raises `ValueError` unless each side is from 1 to `MAX_PICTURE_SIDE` pixels."""
    if not all(1 <= side <= MAX_PICTURE_SIDE for side in sides):
        raise ValueError(f"a picture has from 1 to {MAX_PICTURE_SIDE} pixels a side")


@dataclass(frozen=True, slots=True)
class _Pixels:
    width: int
    height: int
    #: From the top left, deflated, in Base64.
    data: str

    def __post_init__(self) -> None:
        check_sides(self.width, self.height)

    @classmethod
    def of(cls, width: int, height: int, pixels: bytes, *others: Any) -> Self:
        """Returns one of these pixels, in the form that the subclass gives back."""
        return cls(width, height, base64.b64encode(zlib.compress(pixels, 3)).decode(), *others)

    def _inflated(self, pixel_bytes: int) -> bytes:
        size = self.width * self.height * pixel_bytes
        try:
            pixels = zlib.decompressobj().decompress(base64.b64decode(self.data), size + 1)
        except (ValueError, zlib.error):
            raise DecodeError("a picture is damaged") from None
        if len(pixels) != size:
            raise DecodeError("a picture does not have the size that it states")
        return pixels


@dataclass(frozen=True, slots=True)
class Picture(_Pixels):
    """A small colour image of a pass's target."""

    def rgb(self) -> bytes:
        """Returns three bytes a pixel, from the top left. Raises `DecodeError` if damaged."""
        return self._inflated(3)


@dataclass(frozen=True, slots=True)
class Owners(_Pixels):
    """Which draws each pixel of a picture belongs to."""

    #: The draws that can be told apart: one each, unless the pass has a great many.
    slices: tuple[Spans, ...]

    def numbers(self) -> bytes:
        """Returns each pixel's slice, from 1, in 16 little-endian bits. 0 is none."""
        return self._inflated(2)


@dataclass(frozen=True, slots=True)
class LayerMap(_Pixels):
    """How many fragments some draws put on each pixel."""

    def counts(self) -> bytes:
        """Returns each pixel's count of fragments, in 16 little-endian bits."""
        return self._inflated(2)


@dataclass(frozen=True, slots=True)
class Mask(_Pixels):
    """Some of a picture's pixels."""

    def flags(self) -> bytes:
        """Returns a byte for each pixel, which is 1 if it belongs and 0 if not."""
        return self._inflated(1)
