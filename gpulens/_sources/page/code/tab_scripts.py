"""Asks a tab for its scripts and their maps.

The browser downloads a map, since with `--cdp` it may be on another machine, and have a login.
"""

import json
from collections.abc import Collection
from importlib import resources
from typing import Any

from gpulens._browser.devtools import Link, Params, TargetChannel
from gpulens._sources.page.calls import call_each
from gpulens._sources.page.code.files import without_query
from gpulens._sources.page.code.mappings import MapError
from gpulens._sources.page.code.scripts import Script
from gpulens._sources.page.code.source_map import LIMIT_BYTES, TOO_LARGE
from gpulens._sources.page.injector import Injector

_ANSWER_S = 10
_DOWNLOAD_S = 30


class TabScripts:
    """The `PageScripts` of a tab. It waits for the browser: call it without the link's lock."""

    def __init__(self, injector: Injector, link: Link) -> None:
        self._injector = injector
        self._link = link

    def list_scripts(self, urls: Collection[str]) -> list[Script]:
        """Returns the scripts of one thread after another, until all of `urls` are among them."""
        scripts: list[Script] = []
        for channel in self._injector.threads():
            try:
                events = self._injector.list_scripts(channel).result(_ANSWER_S)
            except TimeoutError:
                continue
            scripts += [Script.from_devtools(event) for event in events if event["url"]]
            if {without_query(script.url) for script in scripts}.issuperset(urls):
                break
        return scripts

    def download(self, url: str) -> str:
        """Returns the text at `url`, asked for by a document of that origin if there is one."""
        documents = [
            (frame["securityOrigin"], channel, frame["id"])
            for channel in self._injector.threads()
            if channel.kind in ("page", "iframe")
            for frame in _frames(self._call(channel, "Page.getFrameTree").get("frameTree"))
        ]
        if not documents:
            raise MapError("could not be downloaded, since the page does not answer")
        _, channel, frame = min(documents, key=lambda each: not url.startswith(f"{each[0]}/"))
        world = self._call(
            channel,
            "Page.createIsolatedWorld",
            frameId=frame,
            worldName="gpulens",
            # The page's own policy would refuse the download, and report that to its server.
            contentSecurityPolicy="connect-src *",
        )
        code = (resources.files(__package__) / "download.js").read_text(encoding="utf-8")
        arguments = json.dumps([url, LIMIT_BYTES, _DOWNLOAD_S * 1000])
        answer = world and self._call(
            channel,
            "Runtime.evaluate",
            _DOWNLOAD_S + _ANSWER_S,
            expression=f"({code.rstrip().removesuffix(';')})(...{arguments})",
            contextId=world["executionContextId"],
            awaitPromise=True,
            returnByValue=True,
        )
        match answer.get("result", {}).get("value"):
            case {"text": str(text)}:
                return text
            case {"tooLarge": True}:
                raise MapError(TOO_LARGE)
            case {"status": int(status)}:
                raise MapError(f"could not be downloaded (HTTP {status})")
        raise MapError(
            "could not be downloaded: its server did not answer, sent the browser to another, "
            "or does not allow the page's origin (CORS)"
        )

    def _call(
        self, channel: TargetChannel, method: str, limit_s: float = _ANSWER_S, **params: Any
    ) -> Params:
        """Returns the result, which is empty if the call failed or took too long."""
        return call_each(self._link, [(channel, method, params)], limit_s)[0]


def _frames(tree: Params | None) -> list[Params]:
    if not tree:
        return []
    return [tree["frame"], *(f for child in tree.get("childFrames", ()) for f in _frames(child))]
