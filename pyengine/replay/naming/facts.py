"""What tells one draw from another."""

from collections.abc import Hashable
from typing import NamedTuple

from pyengine.replay.naming.owners import Owner


class Ids(NamedTuple):
    """The ids that a draw answers to: its own, and those of ever wider groups."""

    own: str = ""
    #: Of the objects that have its name, but for a number, and its parents.
    family: str = ""
    pipeline: str = ""


class Facts(NamedTuple):
    """One draw or dispatch of a pass. A count that only the GPU knows is None."""

    #: For display. No other draw of a page's pass has the same.
    name: str
    pipeline: str
    triangles: int | None
    instances: int | None
    #: Equal for draws with the same pipeline, and for those that also have the same geometry.
    pipeline_key: Hashable
    geometry_key: Hashable
    #: "draw" or "dispatch".
    word: str = "draw"
    #: The object's description, or else the draw's debug group or its pipeline's label.
    object: str = ""
    #: The same without the number that tells one copy from the next: "Pine" for "Pine_12".
    stem: str = ""
    owner: Owner = Owner()
    ids: Ids = Ids()
    #: The name that its labels alone give it.
    labelled: str = ""
    #: How many draws of the pass `--draw` finds by `object`, and how many by `stem`.
    namesakes: tuple[int, int] = (0, 0)

    @property
    def group_key(self) -> Hashable:
        """A key that is equal for draws of one geometry that the user would call by one name."""
        return self.geometry_key, self.stem, self.owner.source
