"""The tracks on memory: what a page kept through garbage collections, and which lines made it."""

from dataclasses import dataclass

from pyengine.capture.location import CodeLocation
from pyengine.capture.tracks import TrackData

#: The types of a `Site` that are not WebGPU objects: V8's own heap, and the bytes outside it.
HEAP, ARRAY_BUFFERS = "heap", "array buffers"
#: The shape of what may be a plain array or a typed one.
ANY_ARRAY = "array"


@dataclass(frozen=True, slots=True)
class Site:
    """What one place in the code has made since the watch began, and the page still has."""

    #: Such as "texture", "view" or `HEAP`.
    type: str
    #: At each look: bytes if the type has a size, and objects if not.
    kept: list[int]
    #: At each look, for WebGPU objects.
    counts: list[int] | None = None
    #: The last object's label, or the function that allocates.
    name: str = ""
    #: Such as "256x256 rgba8unorm" or "Float32Array".
    shape: str = ""
    #: The engine's object that uses them.
    object: str = ""
    source: CodeLocation | None = None


@dataclass(frozen=True, slots=True)
class Retention(TrackData):
    """A series of looks at a running page, each just after a forced collection.

    They come after the measured frames, which those collections would disturb.
    """

    KIND = "retention"

    #: At each look, the frames and the time since the watch began.
    frames: list[int]
    seconds: list[float]
    #: By type, all that the page has, older objects included. None where it was not counted.
    totals: dict[str, list[int | None]]
    sites: list[Site]

    def __post_init__(self) -> None:
        series = [s for site in self.sites for s in (site.kept, site.counts) if s is not None]
        lengths = {len(self.seconds), *map(len, self.totals.values()), *map(len, series)}
        if lengths != {len(self.frames)}:
            raise ValueError("its lists do not fit one another")


@dataclass(frozen=True, slots=True)
class ObjectSources(TrackData):
    """The user's line that made the objects of each row of memory, by its label and type."""

    KIND = "object_sources"

    rows: list[tuple[str, str, CodeLocation]]
