"""Finds a target among the tabs of a running browser, by its address."""

import contextlib
from collections import Counter
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from gpulens._browser.devtools import Params
from gpulens._errors import InputError
from pyengine.present.units import shortened
from pyengine.probe.addresses import without_secrets

_USUAL_PORTS = {"http": 80, "https": 443}
_LOOPBACK = ("127.0.0.1", "::1")
_MOST_LISTED = 20
_LONGEST_ADDRESS = 150


class _Address(NamedTuple):
    origin: tuple[str, str, int | None]
    path: tuple[str, ...]
    query: frozenset[tuple[str, str]]
    fragment: str

    def covers(self, other: "_Address") -> bool:
        return (
            self.origin == other.origin
            and self.path == other.path[: len(self.path)]
            and self.query <= other.query
            and self.fragment in ("", other.fragment)
        )


def find_tab(tabs: list[Params], url: str, *, any_copy: bool = False) -> Params | None:
    """Returns the tab with that address, or else the one whose address extends it, or None.

    With `any_copy`, tabs with the same address and the same cookies count as one.
    """
    wanted = _parse(url)
    if wanted is None:
        raise InputError(f"{url} is not a valid URL.")
    covered = [(tab, its) for tab in tabs if (its := _parse(tab["url"])) and wanted.covers(its)]
    found = (
        [tab for tab, its in covered if its == wanted and _host(tab["url"]) == _host(url)]
        or [tab for tab, its in covered if its == wanted]
        or [tab for tab, _ in covered]
    )
    kinds = {(tab["url"], tab.get("browserContextId")) for tab in found}
    if len(kinds if any_copy else found) > 1:
        raise InputError(
            f"{len(found)} tabs match {url}. Give more of the address, such as part of its query, "
            "or close all but one: " + listing(found, url)
        )
    return found[0] if found else None


def listing(tabs: list[Params], typed: str) -> str:
    """Returns the tabs' addresses for a message, hiding queries and fragments not in `typed`."""
    counts = Counter(without_secrets(tab["url"], typed) for tab in tabs)
    lines = [
        shortened(address, _LONGEST_ADDRESS) + (f" ({count} tabs)" if count > 1 else "")
        for address, count in list(counts.items())[:_MOST_LISTED]
    ]
    if len(counts) > _MOST_LISTED:
        lines.append(f"and {len(counts) - _MOST_LISTED} more")
    return ", ".join(lines) or "(there is none)"


def _host(url: str) -> str:
    return urlsplit(url).hostname or ""


def _parse(url: str) -> _Address | None:
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        host = "localhost" if _host(url) in _LOOPBACK else _host(url)
        path = unquote(parts.path).removesuffix("/index.html")
        return _Address(
            (parts.scheme, host, parts.port or _USUAL_PORTS.get(parts.scheme)),
            tuple(filter(None, path.split("/"))),
            frozenset(parse_qsl(parts.query, keep_blank_values=True)),
            unquote(parts.fragment),
        )
    return None
