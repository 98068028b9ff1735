"""What only the page around the dashboard can do. `static/js/requests.js` does it."""

import base64
import json
from collections.abc import Callable
from typing import Any


class Page:
    """Posts requests to the page. `post` takes a kind of message and its text."""

    def __init__(self, post: Callable[[str, str], object]) -> None:
        self._post = post
        self._told: dict[str, Any] = {}

    def say(self, words: str) -> None:
        """Shows a brief message, for an input whose effect may not be plain to see."""
        self._post("say", words)

    def download(self, name: str, data: bytes) -> None:
        """Has the browser save the data as a file."""
        self._post("download", json.dumps({"name": name, "data": base64.b64encode(data).decode()}))

    def store_baseline(self, text: str) -> None:
        """Stores a baseline in the page, which gives it back after a reload."""
        self._post("baseline", text)

    def follow(self, **state: Any) -> None:
        """Posts each of these values that has changed since it was last posted."""
        for kind, value in state.items():
            if self._told.get(kind) != value:
                self._told[kind] = value
                self._post(kind, json.dumps(value))
