"""Where a click in one tab leads: another tab, and the thing to show there."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from pyengine.capture.location import CodeLocation

#: The `aspect` for the Tiles tab's heatmap of layers, and for tuning a kernel in the Shader tab.
OVERDRAW, TUNING = "overdraw", "tuning"


@dataclass(frozen=True, slots=True)
class Destination:
    """A tab and a subject in it. The tab reads the fields that it has a use for."""

    #: A title in `TABS`.
    tab: str
    #: The number of a frame, which the Frame tab then stays on.
    frame: int | None = None
    pass_name: str | None = None
    #: An object or a kernel, by a name that a replay's options take.
    draw: str | None = None
    #: The place in its pass of that object's first draw.
    first_draw: int | None = None
    #: What to show of it, where a tab has a choice: a shader's stage, or one of the above.
    aspect: str | None = None
    function: CodeLocation | None = None


@runtime_checkable
class HasSubjects(Protocol):
    """A tab that can be opened at a subject."""

    def open_at(self, destination: Destination) -> None:
        """Shows the subject, or starts to measure it. It is called once, after a `refresh`."""
