"""What the command line needs from a running target, be it a scene or a web page."""

from typing import Protocol

from pyengine.protocol import Command, Report


class Source(Protocol):
    def send(self, command: Command) -> None: ...

    def poll(self, wait_s: float) -> list[Report]:
        """What has arrived, waiting up to `wait_s` if nothing has.

        Raises `HostError` once the target or the browser is gone and nothing is left to deliver.
        """
        ...
