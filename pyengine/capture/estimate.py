"""A time found by replay, and how the replay that found it went."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

from pyengine.capture.model import LostReason
from pyengine.capture.usage import quoted_resource

#: The `frame` of a replay that could not be made.
NO_FRAME = -1
_NOTABLE_SPEED_RATIO = 1.25
_MOST_NAMED = 3
# Of the total. Two compiles of the same work can differ by this much.
_COMPILE_SLACK = 0.005


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean, or a difference of means. Noise can take a difference below 0, and it is left so."""

    mean_ms: float
    ci95_ms: tuple[float, float]
    samples: int

    @property
    def margin_ms(self) -> float:
        """Half the width of the 95% interval."""
        return (self.ci95_ms[1] - self.ci95_ms[0]) / 2

    @property
    def above_noise(self) -> bool:
        """Whether the whole 95% interval lies above 0."""
        return self.ci95_ms[0] > 0


class Method(StrEnum):
    """How the time of a shader's statement was found."""

    #: The time that is saved without the statement.
    REMOVED = "removed"
    #: The time that is added when it runs twice, for a value that must not change.
    REPEATED = "repeated"


def is_impossible(time: Estimate, total_ms: float, most_ms: float | None = None) -> bool:
    """Whether a time is clearly below 0, or clearly over `most_ms`, by default the total."""
    (low_ms, high_ms), slack_ms = time.ci95_ms, _COMPILE_SLACK * total_ms
    most_ms = total_ms if most_ms is None else most_ms
    return low_ms > most_ms + slack_ms or (high_ms < 0 and time.mean_ms < -slack_ms)


@dataclass(frozen=True, slots=True)
class Difference:
    """A buffer or texture that the replayed frame left otherwise than the source's own frame."""

    resource: str
    differing: int
    total: int
    #: "texels", or "words" of 32 bits.
    unit: str
    #: Two replays differ in it too, so the frame does not repeat itself.
    unsteady: bool

    def __str__(self) -> str:
        why = (
            "Two replays differ there too, so the frame itself varies, as with racing atomics."
            if self.unsteady
            else "Replays agree with one another, so they may be timing other work."
        )
        name = quoted_resource(self.resource[:80])
        where = f"{self.differing:,} of {self.total:,} {self.unit} of {name}"
        return f"The replay differs from the real frame in {where}. {why}"


@dataclass(frozen=True, slots=True)
class ReplayQuality:
    """How far a replay's times can be trusted: its samples, losses and verification."""

    software: bool = False
    clock_step_ns: int | None = None
    #: Timed replays that the results rest on.
    samples: int = 0
    #: Replays with no valid timestamps.
    lost: dict[LostReason, int] = field(default_factory=dict)
    #: Replays left out because they were interrupted, or ran while the GPU had another speed.
    set_aside: int = 0
    #: The reference dispatch's time in the slowest part of the job, over that in the fastest.
    speed_ratio: float | None = None
    #: False if time ran out before every interval was as narrow as intended.
    converged: bool = True
    #: Whether the replayed frame wrote the same bytes as the source's own. None if not checked.
    verified: bool | None = None
    differences: tuple[Difference, ...] = ()
    #: What the job would have measured, if the GPU were not tile-based.
    left_out: tuple[str, ...] = ()

    @property
    def notes(self) -> list[str]:
        """What a reader should know before trusting the numbers."""
        notes = []
        if self.differences:
            notes.append(f"Not verified. {' '.join(map(str, self.differences[:_MOST_NAMED]))}")
            if self.differences[_MOST_NAMED:]:
                notes[0] += f" {len(self.differences):,} resources differ in all."
        if self.software:
            notes.append("Software adapter: these are CPU times, and a GPU's will differ.")
        if self.left_out:
            notes.append(f"Not measured on this tile-based GPU: {'; '.join(self.left_out)}.")
        if not self.converged:
            notes.append("Time ran out before every interval was narrow. Mind the intervals.")
        if self.speed_ratio and self.speed_ratio > _NOTABLE_SPEED_RATIO:
            notes.append(
                f"The GPU's speed varied {self.speed_ratio:.1f}-fold during the replay. "
                "Compare times within a pass, not between passes."
            )
        notes += [
            f"{count:,} replays have no time: {reason.explanation}."
            for reason, count in self.lost.items()
        ]
        return notes


class Replayed(Protocol):
    """What the result of every replay job has."""

    @property
    def frame(self) -> int:
        """The number of the frame that was replayed."""

    @property
    def stream(self) -> str:
        """The id of that frame's stream. Empty for a scene."""

    @property
    def quality(self) -> ReplayQuality:
        """How far the result's times can be trusted."""
