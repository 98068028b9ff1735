"""The result of `startup`, as the API returns it and `--json` prints it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.capture.codec import made_from
from pyengine.capture.location import CodeLocation
from pyengine.measurements.cpu.public import Function, public_function
from pyengine.measurements.public import Interval, Public
from pyengine.measurements.startup import saved
from pyengine.measurements.startup.saved import Measure, StartupResult


@dataclass(frozen=True, kw_only=True)
class Cause:
    """One file, function or pipeline, with its time on the path that decided the start."""

    name: str
    source: CodeLocation | None
    ms: float
    ci95_ms: Interval | None


@dataclass(frozen=True, kw_only=True)
class Phase:
    """A phase's time on that path."""

    #: Such as "download", "script" or "compile". "other" is what nothing explains.
    name: str
    ms: float
    ci95_ms: Interval | None
    #: The largest of those that have a name.
    causes: list[Cause]


@dataclass(frozen=True, kw_only=True)
class Pipeline:
    """One pipeline of the median load. Its moments count from the navigation."""

    name: str
    label: str
    #: With the modules that no earlier pipeline has. None if the browser's trace lacks it.
    compile_ms: float | None
    #: Whether the synchronous call made it.
    blocking: bool
    object: str | None
    material: str | None
    source: CodeLocation | None
    called_ms: float
    #: None if it was not used while the page was watched.
    used_ms: float | None
    #: The name of an earlier pipeline that is the same or nearly so, and what differs from it.
    twin: str | None
    is_duplicate: bool
    difference: str


@dataclass(frozen=True, kw_only=True)
class Visit:
    """One kind of visit. Its times are means over the loads."""

    #: For a model: until its first result.
    first_frame_ms: float
    first_frame_ci95_ms: Interval | None
    loads_ms: list[float]
    #: In the median load. None if frames or runs were not seen to become steady.
    steady_ms: float | None
    #: They add up to `first_frame_ms`.
    phases: list[Phase]
    #: Up to the first frame, the most self time first.
    functions: list[Function]
    pipelines: list[Pipeline]
    measures: list[Measure]


@dataclass(frozen=True, kw_only=True)
class Startup(Public, Visit):
    """A first visit to a page, with empty caches, and a second one in the same browser."""

    #: Where the start ends: at a "frame", a model's "result", the page's "measure", or a "submit".
    until: str
    #: None in a browser or a profile of the user's.
    second_visit: Visit | None
    untold: list[str]

    _COLUMNS = ("name", "ms")

    @property
    def notes(self) -> list[str]:
        """What to know before trusting the figures."""
        return self.untold

    @classmethod
    def _figures(cls, recorder: Recorder, result: StartupResult, _: Any) -> Mapping[str, Any]:
        second = result.second and _visit(result.second)
        return vars(_visit(result.first)) | {"second_visit": second}

    def _rows(self) -> Iterable[Mapping[str, Any]]:
        return map(vars, self.phases)


def _visit(visit: saved.Visit) -> Visit:
    return made_from(
        Visit,
        visit,
        first_frame_ms=visit.time.mean_ms,
        first_frame_ci95_ms=visit.time.ci95_ms,
        phases=[_phase(part, visit.causes) for part in visit.phases],
        functions=list(map(public_function, visit.functions)),
        pipelines=[made_from(Pipeline, each) for each in visit.pipelines],
    )


def _phase(part: saved.Part, causes: list[saved.Part]) -> Phase:
    own = (each for each in causes if each.cause.phase is part.cause.phase)
    listed = [made_from(Cause, each.cause, each.time, ms=each.time.mean_ms) for each in own]
    return made_from(
        Phase, part.time, name=part.cause.phase.value, ms=part.time.mean_ms, causes=listed
    )
