"""The faults that are planted in examples/island, and where `why` has to say that each is."""

from pathlib import Path
from typing import NamedTuple

ISLAND = Path(__file__).parents[3] / "examples" / "island"


class Fault(NamedTuple):
    #: The problem's kind is one of these.
    kinds: str
    object: str | None
    file: str
    #: A part of the line that is named.
    code: str

    def is_named_by(self, problem) -> bool:
        if not (problem.source and problem.source.file == f"src/{self.file}"):
            return False
        lines = (ISLAND / problem.source.file).read_text(encoding="utf-8").splitlines()
        is_alike = problem.kind in self.kinds.split() and self.object in (None, problem.object)
        return is_alike and self.code in lines[problem.source.line - 1]


#: By the name that `?mend=` takes.
FAULTS = {
    "sea": Fault("fragment", "Sea", "sea.js", "scene.add(sea)"),
    "forest": Fault("draw-calls vertex", None, "forest.js", "scene.add(pine)"),
    "chart": Fault("uploads", "Chart", "chart.js", "camera.add(chart"),
    "flock": Fault("function", "avoidNeighbours", "flock.js", "function avoidNeighbours"),
    "fireflies": Fault("garbage", "wander", "fireflies.js", "function wander("),
    "sonar": Fault("readback", None, "sonar.js", "await renderer.readRenderTargetPixelsAsync"),
    "lanterns": Fault("compile", "Lantern", "lanterns.js", "scene.add(lantern)"),
    "planting": Fault("function", "findGround", "forest.js", "function findGround"),
    "score": Fault("leak", "Score", "score.js", "sign.material.map = new"),
    "rewind": Fault("heap", "recordMoment", "rewind.js", "function recordMoment"),
}


def times_named(problems) -> dict[str, int]:
    """Returns how many of the problems name each fault."""
    return {name: sum(map(fault.is_named_by, problems)) for name, fault in FAULTS.items()}
