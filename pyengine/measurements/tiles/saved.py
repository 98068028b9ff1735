"""The result of `tiles`, as its job returns it and a capture keeps it."""

from dataclasses import dataclass
from enum import StrEnum

from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.model import Attachment, WorkKind
from pyengine.capture.pictures import LayerMap, Picture
from pyengine.measurements.why.saved import Coverage

#: The job's name, and the measurement's kind.
TILES = "tiles"

MAX_GRID_SIDE = 32


class StageType(StrEnum):
    """An operation of a pass that has a time of its own."""

    LOAD_COLOR = "LoadColor"
    LOAD_DS = "LoadDS"
    CLEAR = "Clear"
    BINNING = "Binning"
    RENDER = "Render"
    STORE_COLOR = "StoreColor"
    STORE_DS = "StoreDS"
    BLIT = "Blit"
    COMPUTE = "Compute"


@dataclass(frozen=True, slots=True)
class Bin:
    """A rectangle in pixels from the top left, and its time net of the grid's fixed cost."""

    x: int
    y: int
    width: int
    height: int
    #: How many tiles of the finest grid it covers.
    base_tiles: int
    time: Estimate | None


@dataclass(frozen=True, slots=True)
class Grid:
    """One split of a surface. Its times all come from the same rounds of replay."""

    columns: int
    rows: int
    #: Row by row.
    bins: tuple[Bin, ...]
    #: The pass with an empty scissor: vertex work, load, clear and store.
    fixed: Estimate | None
    #: The bins plus the fixed cost.
    total: Estimate | None
    unsplit: Estimate | None

    def __post_init__(self) -> None:
        if min(self.columns, self.rows) < 1 or len(self.bins) != self.columns * self.rows:
            raise ValueError("a grid needs one bin for each column of each row")

    def share(self, bin: Bin) -> float | None:
        """Returns a bin's share of all the bins, or None if noise hides it."""
        if not (bin.time and bin.time.above_noise and self.total and self.fixed):
            return None
        all_ms = self.total.mean_ms - self.fixed.mean_ms
        return bin.time.mean_ms / all_ms if all_ms > 0 else None


@dataclass(frozen=True, slots=True)
class StageTime:
    """The time of one stage of a pass."""

    type: StageType
    time: Estimate | None


@dataclass(frozen=True, slots=True)
class Overdraw:
    """The fragments of a whole pass, or the reason that they could not be counted."""

    coverage: Coverage | None = None
    layers: LayerMap | None = None
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Surface:
    """A render pass, or the compute or copy work between two, which has no id and no grids."""

    #: The pass's place in the frame.
    index: int
    name: str
    kind: WorkKind
    #: The whole pass, replayed on its own.
    alone: Estimate | None
    #: Every stage but Render, which is in the bins.
    stages: tuple[StageTime, ...]
    #: Passes that draw to the same textures, if only to other layers of them, share an id.
    id: int | None = None
    layer: int = 0
    #: Whether it is the frame's first render pass, which the trace of one pass may leave out.
    first: bool = False
    attachments: tuple[Attachment, ...] = ()
    #: Coarsest first.
    grids: tuple[Grid, ...] = ()
    picture: Picture | None = None
    overdraw: Overdraw | None = None

    def __post_init__(self) -> None:
        if self.grids and not (self.attachments and min(self.size) > 0):
            raise ValueError("a surface with bins needs a target with a size")

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of its first target, or zeros if it has none."""
        first = self.attachments[0] if self.attachments else Attachment()
        return first.width, first.height


@dataclass(frozen=True, slots=True)
class TilesResult:
    """The stages and tiles of every pass that was timed in one frozen frame."""

    #: The frame that was frozen.
    frame: int
    #: In frame order.
    surfaces: tuple[Surface, ...]
    quality: ReplayQuality
    #: As in `DrawsResult`.
    stream: str = ""

    @property
    def costliest(self) -> Surface | None:
        """The render pass that takes longest."""
        split = [surface for surface in self.surfaces if surface.grids]
        return max(split, key=lambda s: s.alone.mean_ms if s.alone else 0, default=None)
