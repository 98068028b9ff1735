"""The result of `lines`, as its job returns it and a capture keeps it."""

from dataclasses import dataclass
from enum import StrEnum

from pyengine.capture.estimate import Estimate, Method, ReplayQuality, is_impossible
from pyengine.capture.identity import UNKNOWN, Identity
from pyengine.capture.location import CodeLocation

#: The job's name, and the measurement's kind.
LINES = "lines"
#: Of a shader that is listed or tried.
MAX_CODE_BYTES = 2**20
#: The note of a statement that more time would have measured.
NOT_REACHED = "not reached in time"
#: The note of a statement whose variant saved less than nothing, or more than there is to save.
OTHER_WORK = "changed other work"

# Of the total. A stage is timed before its statements, when the GPU may have had another speed.
_STAGE_SLACK = 0.1


class Stage(StrEnum):
    """A programmable stage of a pipeline."""

    VERTEX = "vertex"
    FRAGMENT = "fragment"
    COMPUTE = "compute"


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
    #: How many calls lie between the entry point and its function, by the shortest way.
    depth: int = 0
    #: The user's line that an engine generated it from.
    source: CodeLocation | None = None


@dataclass(frozen=True, slots=True)
class LinesResult:
    """The statements of one shader, timed on one frozen frame."""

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
    identity: Identity = UNKNOWN
    #: The time that the job was given. 0 in a result that version 0.1.0 saved.
    seconds: float = 0

    def share(self, line: LineTime) -> float | None:
        """Returns a statement's share of the total, or None if it is noise or not its own."""
        if not (line.time and line.time.above_noise and self.total and self.total.above_noise):
            return None
        if self.changed_other_work(line):
            return None
        return min(1, line.time.mean_ms / self.total.mean_ms)

    def changed_other_work(self, line: LineTime) -> bool:
        """Returns whether a time is one that no statement can have: below 0, or over its stage.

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
