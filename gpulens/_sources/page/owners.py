"""Which tab a pop-up, a shared worker or a service worker belongs to.

The browser lists these beside the tabs and not below them. Tabs that have a browser context each
are told apart by that. Those of a kept profile share one, so the origin decides.
"""

from collections.abc import Callable

from gpulens._browser.devtools import Params

_WEB_SCHEMES = ("http", "https", "blob", "data")
#: Of all browsers, oldest first.
_open: list["Owner"] = []


class Owner:
    """Decides which of the browser's pop-ups and shared or service workers are one tab's."""

    def __init__(self, tab: Params, is_held: Callable[[], bool]) -> None:
        """`tab`, like each `target` below, is DevTools' `TargetInfo`."""
        self._context = tab["browserContextId"]
        self._is_held = is_held
        self._targets = {tab["targetId"]}
        self._origins: set[tuple[str, str]] = set()
        _open.append(self)

    def close(self) -> None:
        """Stops claiming new targets for this tab."""
        _open.remove(self)

    def note_visit(self, url: str) -> None:
        """Notes an origin that the tab has loaded, so that it can claim that origin's workers."""
        self._origins.add(_origin(url))

    def owns(self, target: Params) -> bool:
        """Returns whether the target is this tab's. The first tab to ask settles it for all."""
        rivals = [each for each in _open[::-1] if each._context == target.get("browserContextId")]
        name = target["targetId"]
        if self not in rivals:
            return False
        if not any(name in each._targets for each in rivals):
            if target["type"] == "page":
                rivals = [each for each in rivals if target.get("openerId") in each._targets]
            elif target["url"].partition(":")[0] not in _WEB_SCHEMES:
                return False
            if rivals:
                max(rivals, key=lambda each: each._claim(target["url"]))._targets.add(name)
        return name in self._targets

    def _claim(self, url: str) -> tuple[bool, bool]:
        # After a redirect, a service worker starts before any document of its origin is seen.
        return _origin(url) in self._origins, not self._is_held()


def _origin(url: str) -> tuple[str, str]:
    scheme, _, rest = url.removeprefix("blob:").partition("://")
    return scheme, rest.partition("/")[0]
