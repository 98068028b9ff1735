"""What the probe has learned of the object behind a WebGPU call: see `static/probe/engines`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pyengine.capture.location import CodeLocation


@dataclass(frozen=True, slots=True)
class Owner:
    """An engine's object. On a page with no known engine it has only its stack and source."""

    #: Empty if the user gave it none.
    name: str = ""
    #: Such as "Sphere Mesh". Empty if no adapter knows the object.
    kind: str = ""
    #: The names of those of its ancestors that have one, nearest first.
    parents: tuple[str, ...] = ()
    material: str = ""
    #: How many objects of other names the engine merged into the same draw.
    others: int = 0
    #: Its path through the scene, with no number that the engine counted.
    place: str = ""
    #: Indices of stacks that may hold its line, best first.
    stacks: tuple[int, ...] = ()
    source: CodeLocation | None = None

    @property
    def description(self) -> str:
        """The owner's name, or else its kind, parent's name and line. Empty if it has no kind."""
        text = self.name or self.kind
        if self.kind and not self.name:
            text += f" in {self.parents[0]}" if self.parents else ""
            if self.source:
                text += f" at {self.source.short}"
        return text + (f" and {self.others:,} more in one batch" if self.others else "")


def located(owners: Sequence[Owner], sources: Sequence[CodeLocation | None]) -> list[Owner]:
    """Returns the owners with their sources, given the user's line in each stack."""
    return [
        replace(owner, source=next(filter(None, (sources[at] for at in owner.stacks)), None))
        for owner in owners
    ]
