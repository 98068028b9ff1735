"""The result of `draws`, as its job returns it and a capture keeps it."""

from dataclasses import dataclass

from pyengine.capture.estimate import Estimate, ReplayQuality, is_impossible
from pyengine.capture.identity import UNKNOWN, Identity
from pyengine.capture.model import WorkKind
from pyengine.capture.pictures import Owners, Picture, Spans

#: The job's name, and the measurement's kind.
DRAWS = "draws"

WHY_ALONE_DIFFERS = (
    "Alone, a pass overlaps no other, finds its data in the caches, and runs on a GPU kept at "
    "full speed. In the live frame it has neighbours, and a lightly loaded GPU may slow down."
)


@dataclass(frozen=True, slots=True)
class DrawTime:
    """What a draw or dispatch, or a range or group of `count` of them, adds to those before it."""

    name: str
    first: int
    count: int
    time: Estimate | None
    pipeline: str = ""
    #: Of all its draws together. None for a dispatch, and where only the GPU knows them.
    triangles: int | None = None
    instances: int | None = None
    #: A group's draws, which need not be neighbours.
    members: Spans = ()
    #: What a group opens into: its first draws, with the times of those that were timed alone.
    draws: tuple["DrawTime", ...] = ()
    identity: Identity = UNKNOWN

    @property
    def spans(self) -> Spans:
        """The start and stop of each range of draws in this row."""
        return self.members or ((self.first, self.first + self.count),)


@dataclass(frozen=True, slots=True)
class PassDraws:
    """The times of one pass, and of its draws or dispatches."""

    #: The pass's place in the frame.
    index: int
    name: str
    kind: WorkKind
    #: The whole pass, replayed on its own.
    alone: Estimate | None
    #: The pass with no draws: load, clear and store. None for a copy, and where the GPU does not
    #: time an empty pass; the first draw then includes it.
    fixed: Estimate | None
    draws: tuple[DrawTime, ...]
    #: The draws plus the fixed cost, from other replays than `alone`.
    total: Estimate | None
    #: The same draws by pipeline and geometry, costliest first. A costly draw stands alone.
    groups: tuple[DrawTime, ...] = ()
    picture: Picture | None = None
    owners: Owners | None = None

    def share(self, draw: DrawTime) -> float | None:
        """Returns a draw's share of all the draws, or None if it is noise or not the draw's own."""
        if not (draw.time and self.total and draw.time.above_noise):
            return None
        all_ms = self.total.mean_ms - (self.fixed.mean_ms if self.fixed else 0)
        if all_ms <= 0 or self.changed_other_work(draw):
            return None
        return min(1, draw.time.mean_ms / all_ms)

    def changed_other_work(self, draw: DrawTime) -> bool:
        """Returns whether a draw's time is clearly below 0, or over that of all the draws.

        A GPU that removes hidden surfaces does less for earlier draws once a later one covers them.
        """
        if not (draw.time and self.total):
            return False
        most_ms = self.total.ci95_ms[1] - (self.fixed.ci95_ms[0] if self.fixed else 0)
        return is_impossible(draw.time, self.total.mean_ms, most_ms)


@dataclass(frozen=True, slots=True)
class DrawsResult:
    """The draws of every pass that was timed in one frozen frame."""

    #: The frame that was frozen.
    frame: int
    #: In frame order.
    passes: tuple[PassDraws, ...]
    quality: ReplayQuality
    #: The stream that the frame is of. Empty for a scene, which has one at a time.
    stream: str = ""
    #: On a page with no animation each submit is a frame, and a whole run of them is frozen.
    frames: int = 1
