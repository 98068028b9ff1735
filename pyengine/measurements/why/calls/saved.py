"""What `why` found out about a frame's calls, as a capture keeps it."""

from dataclasses import dataclass
from enum import StrEnum

from pyengine.capture.estimate import Estimate
from pyengine.capture.location import CodeLocation


class Fix(StrEnum):
    """How an experiment changes the calls."""

    MERGED = "merged"
    UPLOADED_ONCE = "uploaded-once"
    KEPT = "kept"
    BUNDLE = "bundle"
    INSTANCES = "instances"
    STATE_ONCE = "state-once"


@dataclass(frozen=True, slots=True)
class Subject:
    """The calls that a fix is about."""

    #: How many there are of each method in a frame, the likeliest to be costly first.
    counts: dict[str, int]
    size_bytes: int = 0
    #: The label or the object that most of them have.
    name: str | None = None
    #: How many buffers, textures or geometries they are spread over.
    targets: int = 1
    source: CodeLocation | None = None
    #: Whether many of the calls belong to other objects than the named one.
    shared: bool = False


@dataclass(frozen=True, slots=True)
class PricedFix:
    """A fix, and how much less time a frame's calls took with it."""

    fix: Fix
    subject: Subject
    saving: Estimate
    #: Whether the page's own thread gained more than the browser's GPU process.
    in_script: bool


@dataclass(frozen=True, slots=True)
class CallPrices:
    """The fixes that saved a notable time, and where the frame waits."""

    #: What a frame of the unchanged calls took. None if nothing was worth trying.
    frame_ms: float | None = None
    #: Largest saving first.
    fixes: tuple[PricedFix, ...] = ()
    waits: Subject | None = None
