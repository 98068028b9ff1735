"""What the timeline draws."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Bar:
    """One bar of the timeline, in one lane."""

    name: str
    left_ms: float
    right_ms: float
    lane: int
    color: str
    #: What the hover says.
    detail: str
    #: The event that a click selects. None for CPU work.
    row: int | None = None
    #: The idle part of an EOP to EOP bar is drawn faint.
    faint: bool = False
