"""The options and the results of the `lines` and `try` jobs. A capture keeps the results."""

from dataclasses import dataclass
from enum import StrEnum

from pyengine.capture.estimate import Estimate, ReplayQuality, is_impossible
from pyengine.capture.pictures import Picture, check_sides

#: The jobs' names, and the measurements' kinds.
LINES, TRY = "lines", "try"
#: Of a shader that is listed or tried.
MAX_CODE_BYTES = 2**20
#: The note of a statement that more time would have measured.
NOT_REACHED = "not reached in time"
#: The note of a statement whose variant saved less than nothing, or more than there is to save.
OTHER_WORK = "changed other work"
#: On a software adapter, two copies of one shader can differ by this much for a whole run.
SOFTWARE_SPREAD_PCT = 10

# Of the total. A stage is timed before its statements, when the GPU may have had another speed.
_STAGE_SLACK = 0.1


class Stage(StrEnum):
    VERTEX = "vertex"
    FRAGMENT = "fragment"
    COMPUTE = "compute"


class Method(StrEnum):
    #: The time that is saved without the statement.
    REMOVED = "removed"
    #: The time that is added when it runs twice, for a value that must not change.
    REPEATED = "repeated"


@dataclass(frozen=True, slots=True)
class LinesOptions:
    #: None is the costliest, as for the next two.
    pass_name: str | None = None
    draw_name: str | None = None
    stage: Stage | None = None
    #: When to stop, for the whole job. None suits the adapter.
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class LineTime:
    """One statement. That of a loop, a branch or a call includes the statements inside it."""

    #: From 1, in the module's code.
    line: int
    column: int
    text: str
    function: str
    stage: Stage
    time: Estimate | None = None
    method: Method | None = None
    #: Why it has no time.
    note: str = ""
    #: Whether that is because its variant did not compile.
    invalid: bool = False
    #: If time ran out on the way to it: what the last group that held it costs, where that is much.
    group_ms: float | None = None


@dataclass(frozen=True, slots=True)
class LinesResult:
    frame: int
    pass_name: str
    draw: str
    #: The module's name, which `try` takes.
    shader: str
    code: str
    #: What the draws or the dispatch add to their pass.
    total: Estimate | None
    #: How that splits. A stage whose module is another has no lines here.
    stages: dict[Stage, Estimate]
    #: In source order.
    lines: tuple[LineTime, ...]
    quality: ReplayQuality
    stream: str = ""
    frames: int = 1

    def share(self, line: LineTime) -> float | None:
        """A statement's part of the total, 1 at most. None if it is noise, or not its own."""
        if not (line.time and line.time.above_noise and self.total and self.total.above_noise):
            return None
        if self.changed_other_work(line):
            return None
        return min(1, line.time.mean_ms / self.total.mean_ms)

    def changed_other_work(self, line: LineTime) -> bool:
        """Whether the time is one that no statement can have: below 0, or over its whole stage.

        The compiler then made more of the variant than the one edit, so the time is not the line's.
        """
        if not line.time:
            return False
        if not (self.total and self.total.above_noise):
            return line.time.ci95_ms[1] < 0
        most_ms = total_ms = self.total.mean_ms
        if stage := self.stages.get(line.stage):
            most_ms = min(most_ms, stage.ci95_ms[1] + _STAGE_SLACK * total_ms)
        return is_impossible(line.time, total_ms, most_ms)


@dataclass(frozen=True, slots=True)
class TryOptions:
    shader: str
    code: str
    #: What messages call the code.
    file: str = "The edited shader"
    seconds: float | None = None
    #: The most pixels along the longer side of the picture. None takes none.
    picture_side: int | None = 640
    #: How long the GPU may take over one step with the edit, which may loop for ever.
    timeout_s: float = 30

    def __post_init__(self) -> None:
        check_sides(1 if self.picture_side is None else self.picture_side)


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
        return 100 * self.changed / max(1, self.total)


@dataclass(frozen=True, slots=True)
class TryResult:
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
