"""One thing that is wrong with a page, as the API returns it and `--json` prints it."""

from dataclasses import dataclass
from enum import StrEnum

from pyengine.capture.location import CodeLocation

#: A quarter of a usual display's refresh. No larger fault in the same frame hides so much time.
ALWAYS_NOTABLE_MS = 4.0


class Area(StrEnum):
    """Where a problem does its harm: in one of the frame's four lanes, or apart from them."""

    SCRIPT = "script"
    BROWSER = "browser"
    GPU = "gpu"
    WAIT = "wait"
    HITCH = "hitch"
    MEMORY = "memory"
    STARTUP = "startup"


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    """A problem, where it is, and what to do about it. A value that was not measured is None."""

    area: Area
    #: Such as "fragment", "writes" or "leak".
    kind: str
    #: A sentence or two with the object's name and the figure. It leaves out the source.
    text: str
    #: The mesh, pass, buffer or function that it is about.
    object: str | None = None
    source: CodeLocation | None = None
    #: Time that was observed: in a frame or run, or in all for a hitch or the start-up.
    cost_ms: float | None = None
    #: What an experiment saved in a frame or run.
    saving_ms: float | None = None
    #: Of the saving, or of the cost if there is no saving.
    ci95_ms: tuple[float, float] | None = None
    #: One sentence on what to change.
    advice: str
    #: A command that looks further, ready to paste. None only if the target is not known.
    command: str | None = None


def drawn_object(problem: Problem) -> str | None:
    """Returns the problem's object if that may be in the picture, which a function is not."""
    return None if problem.kind in ("function", "garbage", "heap") else problem.object
