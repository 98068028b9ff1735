"""Raw measurements, as a source hands them over. Nothing here is derived."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from pyengine.capture.usage import Usage

# Without its developer flags, Chrome calls Mesa's llvmpipe and lavapipe only "mesa software".
_TILE_BASED = ("apple", "arm", "qualcomm", "img-tec", "imagination", "broadcom")
_SOFTWARE = re.compile(r"(?i)swiftshader|llvmpipe|lavapipe|basic render|\b(warp|software)\b")


class PassType(StrEnum):
    """What a pass is for."""

    RENDER = "render"
    COMPUTE = "compute"
    SHADOW = "shadow"
    POST_PROCESS = "post-process"
    COPY = "copy"
    UNKNOWN = "unknown"


class WorkKind(StrEnum):
    """Which WebGPU commands a pass is made of, whatever it is for."""

    GRAPHICS = "graphics"
    COMPUTE = "compute"
    COPY = "copy"


class LostReason(StrEnum):
    """Why a frame or a pass has no time."""

    READBACK_BUSY = "readback_busy"
    READBACK_FAILED = "readback_failed"
    OVER_CAPACITY = "over_capacity"
    ABANDONED = "abandoned"
    DEVICE_LOST = "device_lost"
    OWN_QUERIES = "own_queries"
    UNWRITTEN = "unwritten"
    REVERSED = "reversed"
    STALE = "stale"
    EMPTY = "empty"
    OVERLAPPED = "overlapped"
    DROPPED = "dropped"

    @property
    def explanation(self) -> str:
        """The reason in plain words, to follow "has no time:"."""
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    LostReason.READBACK_BUSY: "every readback buffer was still in use",
    LostReason.READBACK_FAILED: "the browser refused to map the readback buffer",
    LostReason.OVER_CAPACITY: "the frame had too many passes: a scene or a page may have 8,192",
    LostReason.ABANDONED: "timing stopped, or the frame was dropped, before it was read back",
    LostReason.DEVICE_LOST: "the device was lost before the frame was read back",
    LostReason.OWN_QUERIES: "the page's own timestampWrites covers only one end of the pass",
    LostReason.UNWRITTEN: "the GPU wrote no timestamp",
    LostReason.REVERSED: "the end came before the begin",
    LostReason.STALE: "the query still held an earlier frame's timestamps",
    LostReason.EMPTY: "the pass has no draw or dispatch, and this GPU times no empty pass",
    LostReason.OVERLAPPED: "the pass may have run beside the frame before, whose end is not known",
    LostReason.DROPPED: "the recording that the page made of itself was full",
}


class CpuEventKind(StrEnum):
    """What the CPU was doing in a `CpuEvent`."""

    PIPELINE = "pipeline"
    UPLOAD = "upload"
    READBACK = "readback"


@dataclass(frozen=True, slots=True)
class Attachment:
    """One target of a render pass. Empty text and zero sizes stand for what is not known."""

    format: str = ""
    width: int = 0
    height: int = 0
    samples: int = 1
    load: str = ""
    store: str = ""
    depth: bool = False
    resolved: bool = False
    label: str = ""
    #: It is, or resolves to, a page's canvas.
    canvas: bool = False


@dataclass(frozen=True, slots=True)
class PassInfo:
    """A pass, apart from its times. `regions` names the regions around it, outermost first."""

    name: str
    type: PassType = PassType.UNKNOWN
    kind: WorkKind = WorkKind.GRAPHICS
    regions: tuple[str, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    draws: int = 0
    dispatches: int = 0
    #: Of the direct draws. None if they were not counted.
    triangles: int | None = None
    #: Those of `draws` whose arguments are in a buffer, where only the GPU sees them.
    indirect_draws: int = 0
    #: A multi-draw took its count from a buffer, and is in `draws` as one draw.
    uncounted_draws: bool = False
    #: How many multi-draws did so, and the sum of their `maxDrawCount`. 0 in an older capture.
    uncounted_calls: int = 0
    most_uncounted_draws: int = 0
    #: Those of `triangles` that are in indexed strips, where a primitive restart leaves fewer.
    indexed_strip_triangles: int = 0
    #: What its engine calls it, if `name` is a plainer name. Budgets and `--pass` take either.
    label: str = ""


@dataclass(frozen=True, slots=True)
class CpuEvent:
    """CPU work that can explain a hitch. Many uploads may come as one event, with a count."""

    kind: CpuEventKind
    name: str
    start_ms: float
    duration_ms: float
    size_bytes: int = 0
    count: int = 1
    #: False for small writes, which are counted without a clock. Their `duration_ms` is then 0.
    timed: bool = True


@dataclass(frozen=True, slots=True)
class LoneSubmit:
    """What is known of a page's frame that is one submit, outside any animation."""

    #: The page's thread had not been idle since the submit or the wait before.
    unbroken: bool = False
    #: Of its direct dispatches.
    workgroups: int = 0


class MarkKind(StrEnum):
    """What the page was waiting for or measuring during a `Mark`."""

    #: Waits: `mapAsync` for reading, and `onSubmittedWorkDone`.
    READBACK = "readback"
    QUEUE = "queue"
    #: `popErrorScope`, after one of those.
    SCOPE = "scope"
    #: The page's own `performance.measure`.
    MEASURE = "measure"
    #: GPU Lens kept the page from going on.
    HELD = "held"


@dataclass(frozen=True, slots=True)
class Mark:
    """A stretch of CPU time on a page with no animation, from which its runs are found."""

    kind: MarkKind
    start_ms: float
    end_ms: float
    #: How many frames its stream had submitted by its end and, for a wait, before its start.
    by_end: int
    before: int = 0
    name: str = ""
    #: For a wait: the thread had not been idle since the submit or the wait before it.
    unbroken: bool = False


@dataclass(slots=True)
class RawFrame:
    """One frame. CPU times count from its stream's `cpu_origin_ms`."""

    number: int
    #: In submit order. Frames with the same passes share one tuple.
    passes: tuple[PassInfo, ...]
    #: Begin and end of each pass in GPU nanoseconds, 0 where nothing was written. Empty if `lost`.
    stamps: Sequence[int]
    cpu_start_ms: float = 0.0
    #: From `cpu_start_ms` to the return of the frame's last submit, `cpu_idle_ms` included.
    cpu_encode_ms: float | None = None
    #: When the frame's first submit was called; the GPU cannot have started earlier.
    cpu_submit_ms: float | None = None
    #: When the timestamps arrived; the GPU cannot have finished later.
    cpu_read_ms: float | None = None
    #: The opening marker's begin and the closing marker's end, if the source writes markers.
    markers: tuple[int, int] | None = None
    #: Set when the whole frame has no time.
    lost: LostReason | None = None
    #: The passes that the source could not time, by index.
    untimed: Mapping[int, LostReason] | None = None
    cpu_events: tuple[CpuEvent, ...] = ()
    #: Changes when the source knows that the work changed: a control, a resize, a reload.
    work_revision: int = 0
    #: The latest end of earlier frames, if it falls within this one. They may not be in the file.
    earlier_end_ns: int = 0
    #: None if it was not recorded.
    usage: Usage | None = None
    submit: LoneSubmit | None = None
    #: How long a page went on working for the frame after its last submit.
    cpu_after_ms: float = 0.0
    #: The part of `cpu_encode_ms` in which a page's thread did no work for the frame.
    cpu_idle_ms: float = 0.0
    #: How long the frame was held up by what the page awaited, before or after its last submit.
    cpu_wait_ms: float = 0.0
    #: How long a visible page had been waiting for this animation frame. 0 if short, or not known.
    overdue_ms: float = 0.0
    #: Its calls were written down for a replay, so its CPU times are not the page's own.
    recorded_for_replay: bool = False

    @property
    def encode_work_ms(self) -> float | None:
        """How long the thread worked up to the last submit. None if that is not known."""
        if self.cpu_encode_ms is None or self.recorded_for_replay:
            return None
        return max(0.0, self.cpu_encode_ms - self.cpu_idle_ms)

    @property
    def cpu_work_ms(self) -> float | None:
        """The frame's CPU time: how long the thread worked, before and after the last submit."""
        encode_ms = self.encode_work_ms
        return None if encode_ms is None else encode_ms + self.cpu_after_ms

    @property
    def draws_or_computes(self) -> bool:
        """Whether the frame has a render or compute pass, and not only copies."""
        return any(info.kind is not WorkKind.COPY for info in self.passes)


@dataclass(frozen=True, slots=True)
class AdapterInfo:
    """The adapter's `GPUAdapterInfo`, and whether it is software and has timestamps."""

    vendor: str = ""
    architecture: str = ""
    device: str = ""
    description: str = ""
    software: bool = False
    timestamps: bool = True

    @property
    def name(self) -> str:
        """The adapter's description, or else its vendor and architecture."""
        return self.description or f"{self.vendor} {self.architecture}".strip() or "unnamed adapter"

    @property
    def tile_based(self) -> bool:
        """Whether it draws in tiles, as Apple's and phones' GPUs do, going by its vendor."""
        return self.vendor.lower() in _TILE_BASED

    def classified(self) -> "AdapterInfo":
        """Returns a copy with `software` also set by name, since browsers flag few of those."""
        names = f"{self.vendor} {self.architecture} {self.device} {self.description}"
        return replace(self, software=self.software or bool(_SOFTWARE.search(names)))


class StreamCause(StrEnum):
    """Why a stream began."""

    START = "start"
    RELOAD = "reload"
    DEVICE_LOSS = "device_loss"
    CLOCK_RESET = "clock_reset"


@dataclass(frozen=True, slots=True)
class StreamInfo:
    """Describes a stream: the frames of one device on one unbroken GPU clock."""

    id: str
    adapter: AdapterInfo
    #: The scene's name, or the page's address.
    target: str = ""
    #: Where the device lives: "engine", "page", "iframe" or "worker".
    context: str = "engine"
    cause: StreamCause = StreamCause.START
    #: Milliseconds since 1970 at which the stream's CPU times are 0.
    cpu_origin_ms: float = 0.0
    #: Its frames have the memory of all the page's devices, and not only of its own.
    has_page_memory: bool = False


@dataclass(frozen=True, slots=True)
class Conditions:
    """What was run, and how. Zero and empty text stand for what is not known."""

    target: str = ""
    parameters: dict[str, float] = field(default_factory=dict)
    width: int = 0
    height: int = 0
    warmup_frames: int = 0
    browser: str = ""
    gpulens_version: str = ""
    #: ISO 8601, in UTC.
    recorded_at: str = ""
    #: The `performance.measure` that marks each run, if the user named one.
    run_name: str = ""
    #: What went wrong during the recording, for whoever opens the file.
    notes: tuple[str, ...] = ()
    #: Tells apart the saves of a user's scene, within one sitting at the dashboard.
    scene_version: int = 0
    #: The Git commit that the user's project had checked out.
    commit: str = ""
    #: Whether the files that Git tracks differed from that commit.
    uncommitted_changes: bool = False
