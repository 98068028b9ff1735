"""What a capture holds: raw frames, and the few findings that they alone cannot give back."""

import itertools
import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from pyengine.capture.location import CodeLocation
from pyengine.capture.model import Conditions, CpuEvent, LostReason, Mark, RawFrame, StreamInfo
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
    #: From the end of the frame before on the GPU to this one's. The page may have gone on.
    GPU_GAP = "gpu_gap"


class CauseKind(StrEnum):
    """What held a frame up."""

    COMPILE = "compile"
    FUNCTION = "function"
    GARBAGE = "garbage"
    LAYOUT = "layout"
    UPLOADS = "uploads"
    READBACK = "readback"
    #: Anything else that the frame awaited.
    WAIT = "wait"
    PASS = "pass"
    #: The GPU process's work on the page's calls, apart from compiling.
    BROWSER = "browser"


_CAUSE_WORDS: dict[str, str] = {
    CauseKind.COMPILE: "compiling {}",
    CauseKind.FUNCTION: "running {}",
    CauseKind.READBACK: "awaiting {}",
    CauseKind.PASS: "pass '{}' grew",
    CauseKind.BROWSER: "the browser's work on {}",
}


@dataclass(frozen=True, slots=True)
class HitchCause:
    """Work that made a frame late."""

    #: A `CauseKind`, or one that a later release adds.
    kind: str
    #: Of the material, function, call or pass.
    name: str
    #: Its time beyond what the frames before had of it.
    ms: float
    object: str | None = None
    source: CodeLocation | None = None
    #: Where most of that time went, such as a library's function.
    detail: str = ""

    @property
    def words(self) -> str:
        """The cause without its time, as in "compiling lake"."""
        return _CAUSE_WORDS.get(self.kind, "{}").format(self.name)


@dataclass(frozen=True, slots=True)
class Hitch:
    """A frame that came late."""

    frame: int
    side: HitchSide
    #: Of its `quantity`.
    time_ms: float
    norm_ms: float
    #: The pass that grew, if one pass explains it.
    pass_name: str | None = None
    #: An unusual call shortly before. It need not be a cause.
    event: CpuEvent | None = None
    #: The frame and its neighbours, oldest first.
    frames: list[RawFrame] = field(default_factory=list)
    #: On the GPU side: its time is that since the frame before ended, and not the total.
    is_gap: bool = False
    #: The largest first. Lanes run side by side, so they may add up to more than `late_ms`.
    causes: tuple[HitchCause, ...] = ()
    #: Both the page's thread and the GPU process were watched, so the page has no other cause.
    watched: bool = False

    @property
    def late_ms(self) -> float:
        """How much longer than usual it took."""
        return self.time_ms - self.norm_ms

    @property
    def unexplained_ms(self) -> float:
        """The part of `late_ms` that its causes leave."""
        return max(0, self.late_ms - sum(cause.ms for cause in self.causes))

    @property
    def quantity(self) -> HitchQuantity:
        """Which time was far above its norm: the GPU's, the CPU's, or the gap between frames."""
        if self.side is HitchSide.GPU:
            return HitchQuantity.GPU_GAP if self.is_gap else HitchQuantity.GPU_TOTAL
        is_gap = any(
            raw.number == self.frame
            and math.isclose(raw.cpu_start_ms - before.cpu_start_ms, self.time_ms)
            for before, raw in itertools.pairwise(self.frames)
        )
        return HitchQuantity.FRAME_GAP if is_gap else HitchQuantity.CPU_TIME

    @property
    def cause(self) -> str:
        """Words for its largest cause, or for why it has none."""
        if self.causes:
            return self.causes[0].words
        if self.watched:
            return "the page did no more work than usual"
        if self.pass_name:
            return _CAUSE_WORDS[CauseKind.PASS].format(self.pass_name)
        if self.event and self.event.kind == "pipeline":
            return f"not traced; it follows {self.event.name}"
        return "no measured work explains it"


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
