"""The result of `why`, as its job returns it and a capture keeps it."""

from dataclasses import dataclass
from enum import StrEnum

from pyengine.capture.estimate import NO_FRAME, Estimate, ReplayQuality
from pyengine.capture.identity import UNKNOWN, Identity
from pyengine.capture.pictures import LayerMap, Mask, Picture
from pyengine.measurements.why.calls.saved import CallPrices
from pyengine.replay.rewrites.limits import Limit

#: The job's name, and the measurement's kind.
WHY = "why"
#: Ends a reason in `WhyResult.untold` that more time would remove.
MORE_SECONDS = "Allow more seconds."


class Kind(StrEnum):
    """What an experiment changes, and so what its saving is the cost of."""

    FRAGMENT = "fragment"
    VERTEX = "vertex"
    OVERDRAW = "overdraw"
    UNUSED = "unused"
    RESOLUTION = "resolution"
    MSAA = "msaa"
    KERNEL = "kernel"
    DISPATCHES = "dispatches"
    UNCHANGED = "unchanged"
    PASSES = "passes"
    WORKGROUP = "workgroup"
    MIPMAPS = "mipmaps"
    CANVAS = "canvas"


class Fix(StrEnum):
    """Which change was timed, where a kind has several."""

    #: Of `passes`: at half the size, that and a quarter as many, as one, or with empty kernels.
    HALVED = "halved"
    FEWER = "fewer"
    MERGED = "merged"
    EMPTY = "empty"
    #: Of `overdraw`: the draws in the opposite order.
    REVERSED = "reversed"


@dataclass(frozen=True, slots=True)
class Coverage:
    """What some draws put on their target, after the depth test and `discard`."""

    pixels: int
    fragments: int

    @property
    def layers(self) -> float:
        """The mean number of fragments on a covered pixel."""
        return self.fragments / max(1, self.pixels)


@dataclass(frozen=True, slots=True)
class Evidence:
    """The facts behind a finding. A field is None if it does not apply, or is not known."""

    #: The place of the first of its draws or dispatches, and how many they are.
    first: int | None = None
    count: int | None = None
    triangles: int | None = None
    coverage: Coverage | None = None
    #: The width and the height of the pass's targets.
    size: tuple[int, int] | None = None
    #: What the same draws or dispatches cost apart from the saving.
    rest_ms: float | None = None
    #: The part of a dense mesh's saving that is in filling its tiny triangles.
    filling_ms: float | None = None
    #: The outputs that nothing read, and in how many frames that held, or an output was the same.
    unread: tuple[str, ...] = ()
    frames: int | None = None
    #: The pass is needed, and only its store of those attachments is not.
    store_only: bool = False
    fix: Fix | None = None
    #: The outputs that stayed the same, or the textures with no mipmaps.
    resources: tuple[str, ...] = ()
    #: How many passes the experiment is of, and how many its change leaves.
    passes: int | None = None
    passes_after: int | None = None
    #: The kernel's, and the one that was tried.
    workgroup_sizes: tuple[tuple[int, int, int], tuple[int, int, int]] | None = None
    #: The display's pixels that the canvas takes up.
    shown: tuple[int, int] | None = None
    #: Of a kernel: what limits it, and the part of its saving that is in loads and stores.
    limit: Limit | None = None
    memory_ms: float | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """An experiment on the frozen frame, and the time that it saved."""

    pass_name: str
    #: The draw, the group or the kernel. None for the whole pass.
    draw: str | None
    kind: Kind
    saving: Estimate
    evidence: Evidence
    #: Of overdraw.
    layers: LayerMap | None = None
    identity: Identity = UNKNOWN

    @property
    def saving_ms(self) -> float:
        """The mean time that the experiment saved."""
        return self.saving.mean_ms

    @property
    def object(self) -> str:
        """The name of what it is about: the user's object, or else the draw or the pass."""
        return self.identity.object or self.draw or self.pass_name


@dataclass(frozen=True, slots=True)
class FramePicture:
    """What the frozen frame showed, and where its costly objects were."""

    whole: Picture
    #: By a problem's `object`, the pixels that change when the frame is drawn without it.
    objects: dict[str, Mask]


@dataclass(frozen=True, slots=True)
class WhyResult:
    """The findings of all the experiments on one frozen frame."""

    #: The frame that was frozen.
    frame: int
    #: The sum of its replayed passes, and of the compute passes among them.
    gpu_ms: float
    compute_ms: float
    #: What stands out, largest saving first.
    findings: tuple[Finding, ...]
    #: Savings as large, which are the ordinary price of what the frame shows.
    trade_offs: tuple[Finding, ...]
    #: The experiments that could not be made or told from noise, each with the reason.
    untold: tuple[str, ...]
    quality: ReplayQuality
    #: As in `DrawsResult`.
    stream: str = ""
    frames: int = 1
    #: None for a scene, and in what an earlier release saved.
    calls: CallPrices | None = None
    #: The time that the job was given. 0 in a result that version 0.1.0 saved.
    seconds: float = 0
    #: Why no experiment could be made. The frame and the times then stand for nothing.
    failure: str = ""
    #: None if the frame draws nothing, or no picture was asked for.
    picture: FramePicture | None = None

    @classmethod
    def failed(cls, reason: str, stream: str, *, software: bool) -> "WhyResult":
        """Returns the result of a job that could not run or finish."""
        return cls(NO_FRAME, 0, 0, (), (), (), ReplayQuality(software), stream, failure=reason)

    def share(self, finding: Finding) -> float | None:
        """Returns a saving's share of the frame, which holds when the GPU changes its speed."""
        return min(1, finding.saving_ms / self.gpu_ms) if self.gpu_ms else None
