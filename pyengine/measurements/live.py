"""What a measurement that does not replay can ask of its target. The host provides it."""

from collections.abc import Iterable
from typing import Protocol

from pyengine.analysis.recorder import Recorder


class LiveTarget(Protocol):
    """A page, a scene or a capture. Whatever it cannot collect is missing from its recordings."""

    def watch(self, frames: int | None, seconds: float | None, run: str | None) -> Recorder:
        """Returns that many frames or seconds, with samples, allocations and the browser's trace.

        `run` names the `performance.measure` that marks each run.
        """
        ...

    def count_calls(self) -> Recorder | None:
        """Returns a few further frames with a `CallLog`, which slows them. Call `watch` first."""
        ...

    def visits(self, repeats: int, seconds: float, run: str | None) -> Iterable[list[Recorder]]:
        """Returns, for each repeat, a page's start on a first visit and, if it can, on a second.

        Each has its log of loading, and goes on for `seconds` after the first frame or result.
        """
        ...
