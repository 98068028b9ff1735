"""The interface of a running target, be it a scene or a web page."""

from typing import Protocol

from pyengine.protocol import Command, Report


class Source(Protocol):
    """A running target, which takes commands and gives reports."""

    def send(self, command: Command) -> None:
        """Passes a command to the target."""
        ...

    def poll(self, wait_s: float) -> list[Report]:
        """Returns the reports that have arrived, waiting up to `wait_s` if there are none.

        Raises `Error` once the target or the browser is gone and nothing is left to deliver.
        """
        ...
