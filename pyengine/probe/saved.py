"""What a page saved of itself with `gpulens.stop()`: see `static/probe/script/messages.js`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pyengine.capture.model import Conditions
from pyengine.probe.addresses import without_secrets
from pyengine.probe.inbox import Inbox
from pyengine.protocol import Ending, Report, encode_message

#: Each browser names those that it descends from too, so the first that is found counts.
_BROWSERS = {
    "Edge": r"Edg\w*/(\d+)",
    "Electron": r"Electron/(\d+)",
    "Firefox": r"(?:Firefox|FxiOS)/(\d+)",
    "Chrome": r"(?:Chrome|CriOS)/(\d+)",
    "Safari": r"Version/([\d.]+)",
}
_SYSTEMS = ("Android", "iPhone", "iPad")
_LONGEST_AGENT = 500


@dataclass(frozen=True, slots=True)
class SavedMessages:
    """The contents of a file that the script saved: conditions, and the probe's messages."""

    #: Its `browser` is a user agent string.
    conditions: Conditions
    messages: list[str]
    #: Submitted after the recording was full.
    dropped_frames: int = 0

    def __post_init__(self) -> None:
        if self.dropped_frames < 0:
            raise ValueError("dropped_frames is negative")

    def plain_conditions(self) -> Conditions:
        """Returns the conditions with a short browser name, and no secrets in the address."""
        browser, target = self.conditions.browser, self.conditions.target
        return replace(
            self.conditions, browser=browser_name(browser), target=without_secrets(target)
        )

    def reports(self) -> Iterator[Report]:
        """Yields the reports that a host would have had from the same messages."""
        inbox = Inbox()
        for text in self.messages:
            inbox.take(None, text)
            yield from inbox.drain()
        # The script has told of every frame by the time that it makes its file.
        inbox.take(None, encode_message(Ending()))
        inbox.forget(None)
        yield from inbox.drain()


def browser_name(user_agent: str) -> str:
    """Returns a short name such as "Chrome 140 on Android", or else the user agent itself."""
    agent = user_agent[:_LONGEST_AGENT]
    system = next((f" on {name}" for name in _SYSTEMS if name in agent), "")
    for name, pattern in _BROWSERS.items():
        if found := re.search(pattern, agent):
            return f"{name} {found[1]}{system}"
    return agent
