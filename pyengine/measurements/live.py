"""What a measurement that does not replay can ask of its target. The host provides it."""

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
