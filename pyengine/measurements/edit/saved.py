"""The result of `try`, as its job returns it and a capture keeps it."""

from dataclasses import dataclass

from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.pictures import Picture

#: The job's name, and the measurement's kind.
TRY = "try"


@dataclass(frozen=True, slots=True)
class Output:
    """A texture or a buffer that the passes write, with the edit against without it."""

    resource: str
    changed: int
    total: int
    #: "texels", or "words" of 32 bits.
    unit: str
    #: In one channel or word, as a shader reads it. None if that is not a finite number.
    max_difference: float | None
    #: The texels or words in which the edit made a NaN or an infinity of what was a number.
    not_finite: int = 0

    @property
    def changed_pct(self) -> float:
        """The percentage of its texels or words that the edit changed."""
        return 100 * self.changed / max(1, self.total)


@dataclass(frozen=True, slots=True)
class ChangedLines:
    """One place in a shader that an edit changed. A text is empty for an addition or a removal."""

    #: In the original, counted from 1.
    line: int
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class TryResult:
    """The time and the outputs of an edited shader, against those of the original."""

    frame: int
    shader: str
    #: Those that use the shader. The times are of all of them together.
    passes: tuple[str, ...]
    original: Estimate | None
    edited: Estimate | None
    change_pct: float | None
    ci95_pct: tuple[float, float] | None
    #: "faster", "slower", "same" or "unclear".
    verdict: str
    #: The one that changed most comes first, and is the one in the picture.
    outputs: tuple[Output, ...]
    picture: Picture | None
    quality: ReplayQuality
    stream: str = ""
    frames: int = 1
    #: Which edit it was. None in a result that version 0.1.0 saved.
    edit: tuple[ChangedLines, ...] | None = None
