"""The result of `toy`, as a capture keeps it."""

from dataclasses import dataclass

from pyengine.capture.estimate import Estimate, ReplayQuality


@dataclass(frozen=True, slots=True)
class ToyResult:
    frame: int
    times: dict[str, Estimate | None]
    quality: ReplayQuality
    stream: str = ""
