"""What a capture holds: raw frames, and the few findings that they alone cannot give back."""

import itertools
import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from pyengine.capture.model import (
    Conditions,
    CpuEvent,
    CpuEventKind,
    LostReason,
    Mark,
    RawFrame,
    StreamInfo,
)
from pyengine.capture.tracks import Track
from pyengine.capture.usage import Fault


class HitchSide(StrEnum):
    """Whether the GPU or the CPU was slow in a hitch."""

    GPU = "gpu"
    CPU = "cpu"


class HitchQuantity(StrEnum):
    """What a hitch's time is of."""

    GPU_TOTAL = "gpu_total"
    CPU_TIME = "cpu_time"
    #: From the start of the frame before to this one's. The thread may have been idle throughout.
    FRAME_GAP = "frame_gap"


@dataclass(frozen=True, slots=True)
class Hitch:
    """A frame far above the recent norm."""

    frame: int
    side: HitchSide
    #: The GPU total; on the CPU side, the CPU time or the time since the frame before.
    time_ms: float
    norm_ms: float
    #: The pass that grew, if one pass explains it.
    pass_name: str | None = None
    #: The pipeline creation or upload that coincided.
    event: CpuEvent | None = None
    #: The frame and its neighbours, oldest first.
    frames: list[RawFrame] = field(default_factory=list)

    @property
    def quantity(self) -> HitchQuantity:
        """Which time was far above its norm: the GPU's, the CPU's, or the gap between frames."""
        if self.side is HitchSide.GPU:
            return HitchQuantity.GPU_TOTAL
        is_gap = any(
            raw.number == self.frame
            and math.isclose(raw.cpu_start_ms - before.cpu_start_ms, self.time_ms)
            for before, raw in itertools.pairwise(self.frames)
        )
        return HitchQuantity.FRAME_GAP if is_gap else HitchQuantity.CPU_TIME

    @property
    def cause(self) -> str:
        """Words for the pass that grew and the CPU event that coincided, or for their lack."""
        causes = [] if self.pass_name is None else [f"pass '{self.pass_name}' grew"]
        if event := self.event:
            what = "pipeline creation" if event.kind is CpuEventKind.PIPELINE else event.kind.value
            causes.append(f"{what} '{event.name}' coincided")
        unexplained = "no single pass" if self.side is HitchSide.GPU else "no recorded CPU event"
        return "; ".join(causes) or f"{unexplained} explains it"


@dataclass(slots=True)
class RecordedStream:
    """One stream as a capture keeps it: raw frames, losses, hitches and marks."""

    info: StreamInfo
    frames: list[RawFrame] = field(default_factory=list)
    #: None until enough timestamps have been seen.
    clock_step_ns: int | None = None
    #: Since the stream began, so it also counts frames that a rolling history has let go.
    lost: dict[LostReason, int] = field(default_factory=dict)
    hitches: list[Hitch] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Measurement:
    """The result of a replay. Whoever defines `kind` reads and writes `data` with `codec`."""

    kind: str
    frame: int | None
    data: Any


@dataclass(slots=True)
class Capture:
    """The contents of a `.gpulens` file."""

    conditions: Conditions = field(default_factory=Conditions)
    streams: list[RecordedStream] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)
    #: None if they were not recorded.
    faults: list[Fault] | None = None
    tracks: list[Track] = field(default_factory=list)
