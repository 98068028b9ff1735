"""The result of `startup`, as a capture keeps it."""

from dataclasses import dataclass

from pyengine.analysis.lanes.amounts import Amount
from pyengine.analysis.lanes.functions import FunctionCost
from pyengine.analysis.startup.phases import Cause, Phase
from pyengine.analysis.startup.pipelines import Pipeline

STARTUP = "startup"


@dataclass(frozen=True, slots=True)
class Part:
    """A phase's time on the deciding path, or that of one cause in it."""

    cause: Cause
    time: Amount
    #: Where it lay in the median load: each stretch's start and end, from the navigation.
    stretches_ms: list[tuple[float, float]]


@dataclass(frozen=True, slots=True)
class Measure:
    """The page's `performance.measure` entries of one name that began during its start."""

    name: str
    #: Of the first, from the navigation.
    start_ms: float
    ms: float
    count: int


@dataclass(frozen=True, slots=True)
class Visit:
    """One kind of visit. Times are means over its loads, and lists are those of the median load."""

    #: Each load's time to its first frame or result.
    loads_ms: list[float]
    time: Amount
    #: In the order in which they mostly came. They add up to `time`.
    phases: list[Part]
    #: The largest that have a name.
    causes: list[Part]
    functions: list[FunctionCost]
    #: Their moments count from the navigation, and their spans are left as they were.
    pipelines: list[Pipeline]
    measures: list[Measure]
    #: In the median load: when its first frame came, when frames were steady, and the time between.
    median_ms: float
    steady_ms: float | None
    until_steady_ms: list[tuple[Phase, float]]


@dataclass(frozen=True, slots=True)
class StartupResult:
    """A first visit to a page, and a second one in the same browser."""

    #: The id of a stream of the median first visit.
    stream: str
    #: "frame", "result", "measure" or "submit": see `analysis/startup/ending.py`.
    until: str
    first: Visit
    second: Visit | None
    #: What to know before trusting the figures.
    untold: tuple[str, ...] = ()
