"""What a render pass drew, small enough to keep with its times."""

import base64
import zlib
from dataclasses import dataclass
from typing import Self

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

    @classmethod
    def of(cls, width: int, height: int, rgb: bytes) -> Self:
        """Returns a picture of these pixels, which take three bytes each."""
        return cls(width, height, _deflated(rgb))

    def rgb(self) -> bytes:
        """Returns three bytes a pixel, from the top left. Raises `DecodeError` if damaged."""
        return self._inflated(3)


@dataclass(frozen=True, slots=True)
class Owners(_Pixels):
    """Which draws each pixel of a picture belongs to."""

    #: The draws that can be told apart: one each, unless the pass has a great many.
    slices: tuple[Spans, ...]

    @classmethod
    def of(cls, width: int, height: int, numbers: bytes, slices: tuple[Spans, ...]) -> Self:
        """Returns the owners for these slice numbers, in the form that `numbers` gives back."""
        return cls(width, height, _deflated(numbers), slices)

    def numbers(self) -> bytes:
        """Returns each pixel's slice, from 1, in 16 little-endian bits. 0 is none."""
        return self._inflated(2)


@dataclass(frozen=True, slots=True)
class LayerMap(_Pixels):
    """How many fragments some draws put on each pixel."""

    @classmethod
    def of(cls, width: int, height: int, counts: bytes) -> Self:
        """Returns the map for these counts, in the form that `counts` gives back."""
        return cls(width, height, _deflated(counts))

    def counts(self) -> bytes:
        """Returns each pixel's count of fragments, in 16 little-endian bits."""
        return self._inflated(2)


@dataclass(frozen=True, slots=True)
class Mask(_Pixels):
    """Some of a picture's pixels."""

    @classmethod
    def of(cls, width: int, height: int, flags: bytes) -> Self:
        """Returns the mask for these flags, in the form that `flags` gives back."""
        return cls(width, height, _deflated(flags))

    def flags(self) -> bytes:
        """Returns a byte for each pixel, which is 1 if it belongs and 0 if not."""
        return self._inflated(1)


def _deflated(pixels: bytes) -> str:
    return base64.b64encode(zlib.compress(pixels, 3)).decode()
