"""The result of `tiles`, as the API returns it and `--json` prints it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.capture.codec import made_from
from pyengine.capture.model import Attachment
from pyengine.measurements.public import (
    Replay,
    Timed,
    TimedPass,
    timed,
    totals,
)
from pyengine.measurements.tiles import saved
from pyengine.measurements.tiles.wording import method


@dataclass(frozen=True, kw_only=True)
class Tile(Timed):
    """A rectangle in pixels from the top left. Its time is net of the pass's fixed cost."""

    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True, kw_only=True)
class Stage(Timed):
    """One operation of a pass, such as its clear or its store."""

    type: str
    #: How its time was measured, in words.
    method: str


@dataclass(frozen=True, kw_only=True)
class Surface(TimedPass):
    """The stages and tiles of one pass."""

    #: "graphics", or "compute" or "copy", which have no tiles.
    kind: str
    #: Passes that draw to the same textures share an id.
    id: int | None
    layer: int
    attachments: list[Attachment]
    stages: list[Stage]
    #: Row by row.
    tiles: list[Tile]


@dataclass(frozen=True, kw_only=True)
class Tiles(Surface, Replay):
    """Every pass that was timed. The costliest render pass is also at the top level."""

    #: In frame order.
    surfaces: list[Surface]

    _COLUMNS = ("pass_name", "x", "y", "width", "height", "mean_ms", "ci95_ms")

    @classmethod
    def _figures(cls, recorder: Recorder, result: saved.TilesResult, _: Any) -> Mapping[str, Any]:
        costliest = _surface(result.costliest or result.surfaces[0])
        return {**vars(costliest), "surfaces": [_surface(each) for each in result.surfaces]}

    def _rows(self) -> Iterable[Mapping[str, Any]]:
        return (vars(each) | vars(tile) for each in self.surfaces for tile in each.tiles)


def _surface(surface: saved.Surface) -> Surface:
    grid = surface.grids[-1] if surface.grids else None
    times = (grid.unsplit, grid.fixed, grid.total) if grid else (surface.alone, None, None)
    stages = [
        made_from(Stage, s, method=method(s.type, surface.kind), **timed(s.time))
        for s in surface.stages
    ]
    tiles = [made_from(Tile, bin, **timed(bin.time)) for bin in (grid.bins if grid else ())]
    whole = totals(dict(zip(("pass", "fixed", "sum"), times, strict=True)))
    return made_from(Surface, surface, pass_name=surface.name, stages=stages, tiles=tiles, **whole)
