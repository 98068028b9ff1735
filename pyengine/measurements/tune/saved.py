"""The result of `tune`, as its job returns it and a capture keeps it."""

from dataclasses import dataclass

from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.identity import UNKNOWN, Identity
from pyengine.replay.rewrites.limits import Limit
from pyengine.shader.compute.workgroup import Size

#: The job's name, and the measurement's kind.
TUNE = "tune"


@dataclass(frozen=True, slots=True)
class Candidate:
    """A workgroup size with values for the constants, and how it fared."""

    workgroup_size: Size
    #: By name. Those that it leaves out have the page's own values.
    constants: dict[str, float]
    #: Of the timed dispatch, rescaled. None if that is indirect, or the candidate invalid.
    workgroups: Size | None = None
    #: Against the page's own kernel. None if it was not timed.
    change_pct: float | None = None
    ci95_pct: tuple[float, float] | None = None
    #: Whether its output is the same, or within the tolerance. None if it never ran.
    same_output: bool | None = None
    #: Why it does not count.
    error: str | None = None


def described(candidate: Candidate) -> str:
    """Returns a candidate's size and constants, such as `16x8, TILE=4`."""
    x, y, z = candidate.workgroup_size
    sides = (x, y, z) if z > 1 else (x, y) if y > 1 else (x,)
    values = (f"{name}={value:.10g}" for name, value in candidate.constants.items())
    return ", ".join(["x".join(map(str, sides)), *values])


@dataclass(frozen=True, slots=True)
class Limits:
    """What the fastest version of the kernel takes whole, and with parts taken away."""

    limit: Limit = Limit.UNKNOWN
    whole: Estimate | None = None
    without_memory: Estimate | None = None
    #: Without its arithmetic too.
    empty: Estimate | None = None
    #: The size of all that the dispatch binds.
    bound_bytes: int | None = None
    #: What a copy kernel reads and writes on this device, in 10**9 bytes a second.
    bandwidth_gb_s: float | None = None

    @property
    def least_ms(self) -> float | None:
        """The time that it takes to move each bound byte once, at that bandwidth."""
        known = self.bound_bytes and self.bandwidth_gb_s
        return (self.bound_bytes or 0) / known / 1e6 if known else None


@dataclass(frozen=True, slots=True)
class TuneResult:
    """A search for a faster version of one kernel."""

    frame: int
    kernel: str
    pass_name: str
    #: The page's own, and the time of its costliest dispatch.
    workgroup_size: Size
    workgroups: Size | None
    original: Estimate | None
    #: How often the frame dispatches the pipeline.
    calls: int
    #: From rounds that came after the search. None if no candidate is faster.
    best: Candidate | None
    #: Fastest first, with the search's own figures.
    tried: tuple[Candidate, ...]
    #: How many candidates there was no time for.
    untried: int
    limits: Limits
    #: The module's WGSL, with the best candidate's changes if there is one.
    code: str
    #: What could not be tried or measured, and why.
    remarks: tuple[str, ...]
    tolerance: float
    quality: ReplayQuality
    stream: str = ""
    frames: int = 1
    #: The time that the job was given.
    seconds: float = 0
    #: Of the timed dispatch.
    identity: Identity = UNKNOWN
