"""Reads a source map (ECMA-426), plain or with sections. Its mappings are decoded on first use."""

import bisect
import functools
import json
import re
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from gpulens._sources.page.code.files import resolve
from gpulens._sources.page.code.functions import Functions
from gpulens._sources.page.code.mappings import MapError, Mapping, Mappings

#: The largest map that is read. three.js with its sources is under 10 MB.
LIMIT_MB = 64
LIMIT_BYTES = LIMIT_MB * 10**6
TOO_LARGE = f"is over the limit of {LIMIT_MB} MB"
# A server may put this line in front, so that the map cannot be run as a script.
_GUARD = re.compile(r"\A\ufeff?(\)\]\}[^\n]*)?")


class Original(NamedTuple):
    """A place in an original file."""

    url: str
    #: Counted from 1.
    line: int
    #: Finds the name of the function around that place, or None if the map does not say.
    function: Callable[[], str | None]
    #: Whether the map lists the file as third-party code.
    ignored: bool


class _Offset(msgspec.Struct):
    line: int
    column: int


class _Section(msgspec.Struct):
    offset: _Offset
    map: "_Map"


class _Map(msgspec.Struct, rename="camel"):
    mappings: str | None = None
    sources: list[str | None] = []
    sources_content: list[str | None] | None = None
    source_root: str | None = None
    names: list[str] | None = None
    ignore_list: list[int] | None = None
    older_ignore_list: list[int] | None = msgspec.field(default=None, name="x_google_ignoreList")
    sections: list[_Section] | None = None


class SourceMap:
    """A script's map. `url` is what the names of its sources are relative to."""

    def __init__(self, text: str, url: str) -> None:
        if len(text) > LIMIT_BYTES:
            raise MapError(TOO_LARGE)
        try:
            # msgspec's own parser refuses lone surrogates, which sources do hold.
            whole = msgspec.convert(json.loads(_GUARD.sub("", text, 1)), _Map)
            self._parts = sorted(_parts(whole, url, 0, 0), key=lambda part: part.start)
        except (ValueError, RecursionError) as error:
            raise MapError("is not a valid source map") from error

    def find(self, line: int, column: int, *, at_entry: bool = False) -> Original | None:
        """Returns the origin of a generated place, counted from 0, or None if it has none.

        `at_entry` says that a function begins there. Raises `MapError` for invalid mappings.
        """
        after = bisect.bisect(self._parts, (line, column), key=lambda part: part.start)
        return self._parts[after - 1].find(line, column, at_entry) if after else None


class _Part:
    """A map with no sections, and where its part of the script starts."""

    def __init__(self, data: _Map, url: str, start: tuple[int, int]) -> None:
        self.start = start
        self._data = data
        self._url = url
        self._ignored = set(data.ignore_list or data.older_ignore_list or ())
        self._functions: dict[int, Functions] = {}

    @functools.cached_property
    def _mappings(self) -> Mappings:
        return Mappings(self._data.mappings or "")

    def find(self, line: int, column: int, at_entry: bool) -> Original | None:
        data, (first_line, first_column) = self._data, self.start
        column -= first_column if line == first_line else 0
        found = self._mappings.find(line - first_line, column)
        if not found or not (source := _item(data.sources, found.source)):
            return None
        root = data.source_root.removesuffix("/") + "/" if data.source_root else ""
        url = resolve(self._url, source if "://" in source else root + source)
        function = functools.partial(self._function, found, url, at_entry)
        return Original(url, found.line + 1, function, found.source in self._ignored)

    def _function(self, place: Mapping, url: str, at_entry: bool) -> str | None:
        if text := _item(self._data.sources_content, place.source):
            if place.source not in self._functions:
                self._functions[place.source] = Functions(text, url)
            return self._functions[place.source].around(place.line, place.column)
        # Anywhere else, the name is that of a variable or of the function that is called.
        return _item(self._data.names, place.name) if at_entry else None


def _parts(data: _Map, url: str, line: int, column: int) -> list[_Part]:
    if data.sections is None:
        if data.mappings is None:
            raise ValueError("It has no mappings.")
        return [_Part(data, url, (line, column))]
    parts = []
    for section in data.sections:
        offset = section.offset
        if not (0 <= offset.line < 2**30 and 0 <= offset.column < 2**30):
            raise ValueError("A section starts outside the script.")
        start = line + offset.line, offset.column + (0 if offset.line else column)
        parts += _parts(section.map, url, *start)
    return parts


def _item(items: list[str] | list[str | None] | None, index: int) -> str | None:
    return items[index] if items and 0 <= index < len(items) else None
