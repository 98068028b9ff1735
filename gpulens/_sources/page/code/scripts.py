"""The scripts that a page has run, and the rule on which of their maps may be asked for."""

import base64
import binascii
from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol, Self
from urllib.parse import unquote_to_bytes

from gpulens._browser.devtools import Params
from gpulens._sources.page.code.files import origin_of, resolve
from gpulens._sources.page.code.mappings import MapError
from gpulens._sources.page.code.source_map import LIMIT_BYTES, TOO_LARGE, SourceMap


@dataclass(frozen=True, slots=True)
class Script:
    """A script as V8 lists it. Several inline ones share their document's address."""

    url: str
    #: From its last comment or its response's header. It may be relative, or the whole map.
    map_url: str = ""
    #: Line and column in the file, from 0.
    start: tuple[int, int] = (0, 0)
    end: tuple[int, int] = (2**31, 0)
    #: The address that it came from, which a `sourceURL` comment cannot change.
    loaded_from: str = ""

    @classmethod
    def from_devtools(cls, event: Params) -> Self:
        """Returns the script of a `Debugger.scriptParsed` event."""
        start, end = ((event[f"{at}Line"], event[f"{at}Column"]) for at in ("start", "end"))
        if event.get("hasSourceURL"):
            # Its frames are then counted from its own first character.
            start, end = (0, 0), (2**31, 0)
        map_url, loaded_from = event.get("sourceMapURL", ""), event.get("embedderName", "")
        return cls(event["url"], map_url, start, end, loaded_from)


class PageScripts(Protocol):
    """What a `Locator` asks of the page."""

    def list_scripts(self, urls: Collection[str]) -> list[Script]:
        """Returns scripts, oldest first. Those at `urls`, which have no query, are among them."""

    def download(self, url: str) -> str:
        """Returns a map's text, following no redirect to another origin. Raises `MapError`."""


def read_map(script: Script, page: PageScripts) -> SourceMap:
    """Returns the script's map. Raises `MapError` if it may not or cannot be read.

    Its address is the page's text, so only the server that gave the script is ever asked.
    """
    if script.map_url.startswith("data:"):
        return SourceMap(_inline_text(script.map_url), script.url)
    url = resolve(script.loaded_from, script.map_url)
    if not url.lower().startswith("http") or origin_of(url) != (origin_of(script.loaded_from) or 0):
        raise MapError("is not on the server that the script came from, so it was not asked for")
    return SourceMap(page.download(url), url)


def _inline_text(url: str) -> str:
    kind, _, body = url.partition(",")
    if len(body) > 3 * LIMIT_BYTES:
        raise MapError(TOO_LARGE)
    data = unquote_to_bytes(body.encode(errors="replace"))
    try:
        data = base64.b64decode(data + b"==") if kind.endswith(";base64") else data
    except binascii.Error as error:
        raise MapError("is not valid base64") from error
    return data.decode(errors="replace")
