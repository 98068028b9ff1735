"""Where a click on a problem leads: to its shader, its object, its function or its frame."""

from collections.abc import Iterator

from pyengine.analysis.recorder import Recorder
from pyengine.measurements.lines.saved import Stage
from pyengine.measurements.why.gpu_problems import closer_look
from pyengine.measurements.why.saved import Finding, Kind, WhyResult
from pyengine.present.problems.problem import Area, Problem
from webapp.dashboard.state.destination import OVERDRAW, TUNING, Destination

#: A button's label, and what it opens.
Link = tuple[str, Destination]

_IN_A_FUNCTION = ("function", "garbage")


def links(problem: Problem, result: WhyResult | None, recorder: Recorder) -> Iterator[Link]:
    """Yields the ways on from a problem, the most telling first."""
    match problem.area:
        case Area.GPU:
            for finding in result.findings if result else ():
                if (finding.kind, finding.saving_ms) == (problem.kind, problem.saving_ms):
                    yield from _of_finding(finding)
                    break
        case Area.HITCH:
            yield from _of_stutter(problem, recorder)
        case Area.MEMORY:
            yield "Show what grows", Destination("Memory")
        case Area.STARTUP:
            pass
        case _ if problem.kind in _IN_A_FUNCTION:
            yield "Show the function", Destination("CPU", function=problem.source)
        case _:
            yield "Show the calls", Destination("CPU")


def _of_finding(finding: Finding) -> Iterator[Link]:
    pass_name, draw = finding.pass_name, finding.identity.choice or finding.draw

    def at(tab: str, aspect: str | None = None) -> Destination:
        return Destination(tab, None, pass_name, draw, finding.evidence.first, aspect)

    match closer_look(finding):
        case "lines":
            stage = Stage.VERTEX if finding.kind is Kind.VERTEX else Stage.FRAGMENT
            yield "Time its lines", at("Shader", stage.value)
        case "tune":
            yield "Tune it", at("Shader", TUNING)
        case "tiles":
            yield "Show its layers", at("Tiles", OVERDRAW)
        case "kernels":
            yield "Time kernels", at("Kernels")
    yield "Show it in the frame", at("Frame")


def _of_stutter(problem: Problem, recorder: Recorder) -> Iterator[Link]:
    """Yields a link to a stutter's worst frame.

    The problem has the kind and the line of its worst hitch's largest cause.
    """
    own = [
        hitch
        for hitch in (recorder.main.hitches if recorder.main else ())
        if any((c.kind, c.source) == (problem.kind, problem.source) for c in hitch.causes[:1])
    ]
    if worst := max(own, key=lambda hitch: hitch.time_ms, default=None):
        yield f"Open frame {worst.frame:,}", Destination("Frame", frame=worst.frame)
