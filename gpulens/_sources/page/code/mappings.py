"""Decodes the `mappings` of a source map, all at once with NumPy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_COMMA, _SEMICOLON, _INVALID = 64, 65, 66
_CODES = np.full(256, _INVALID, np.uint8)
_CODES[list(_BASE64 + b",;")] = np.arange(_INVALID)
#: A digit from here up is followed by another of the same number.
_CONTINUES = 32
_MOST_DIGITS = 7


class MapError(ValueError):
    """A source map cannot be used. The message completes "The source map of main.js ..."."""


class Mapping(NamedTuple):
    """A place in an original file. All count from 0, and `name` is -1 if there is none."""

    source: int
    line: int
    column: int
    name: int


class Mappings:
    """The segments of one map, in the order of the generated code."""

    def __init__(self, text: str) -> None:
        codes = _CODES[np.frombuffer(text.encode(errors="replace") + b";", np.uint8)]
        if codes.max() == _INVALID:
            raise MapError("has a character in its mappings that is not base64")
        values, ends = _numbers(codes)
        firsts = np.flatnonzero(np.append(True, codes[ends[:-1] + 1] >= _COMMA)[: len(ends)])
        sizes = np.diff(firsts, append=len(ends))
        if not np.isin(sizes, (1, 4, 5)).all():
            raise MapError("has a segment in its mappings with a wrong number of fields")
        lines = np.searchsorted(np.flatnonzero(codes == _SEMICOLON), ends[firsts])
        # Each field is the difference from the segment before. The first starts anew on each line.
        running = np.append(0, np.cumsum(values[firsts]))
        columns = running[1:] - running[np.searchsorted(lines, lines)]
        keys = lines << 32 | columns.clip(0, 2**32 - 1)
        order = np.argsort(keys, kind="stable")
        self._keys = keys[order]
        self._fields = np.full((4, len(firsts)), -1, np.int32)
        for field, row in enumerate(self._fields, 1):
            present = sizes > field
            row[present] = np.cumsum(values[firsts[present] + field])
            row[:] = row[order]

    def find(self, line: int, column: int) -> Mapping | None:
        """Returns the mapping that covers a generated place, or else the first on its line."""
        start, after, end = np.searchsorted(
            self._keys, [line << 32, (line << 32 | column) + 1, line + 1 << 32]
        )
        if start == end:
            return None
        # Of several segments at one place, the first counts.
        at = np.searchsorted(self._keys, self._keys[max(start, after - 1)])
        found = Mapping(*self._fields[:, at].tolist())
        return found if min(found[:3]) >= 0 else None


def _numbers(codes: NDArray[np.uint8]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """Returns each base64 VLQ number, and the place of its last digit."""
    continues = (codes >= _CONTINUES) & (codes < _COMMA)
    if (continues[:-1] & (codes[1:] >= _COMMA)).any():
        raise MapError("has a number in its mappings that is cut short")
    ends = np.flatnonzero(codes < _CONTINUES)
    values = codes[ends].astype(np.int64)
    longer = np.flatnonzero(continues[ends - 1])
    for back in range(1, _MOST_DIGITS):
        values[longer] = values[longer] << 5 | codes[ends[longer] - back] - _CONTINUES
        longer = longer[continues[ends[longer] - back - 1]]
    if len(longer):
        raise MapError("has a number in its mappings that is too large")
    return np.where(values & 1, -(values >> 1), values >> 1), ends
