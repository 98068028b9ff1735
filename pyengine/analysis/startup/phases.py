"""The phases of a start, and which of them each of a thread's samples belongs to."""

import re
from dataclasses import dataclass
from enum import StrEnum

from pyengine.analysis.lanes.stacks import Activity, Stacks
from pyengine.capture.location import CodeLocation
from pyengine.capture.stack import Origin


class Phase(StrEnum):
    """What a start was held up by."""

    DOWNLOAD = "download"
    #: The Cache API, and the reading of responses.
    STORAGE = "storage"
    #: The browser's own work in a page's thread: parsing, compiling scripts, style and layout.
    PAGE = "page"
    #: JavaScript and WebAssembly.
    SCRIPT = "script"
    GARBAGE = "garbage"
    DEVICE = "device"
    #: Building shaders in JavaScript.
    SHADERS = "shaders"
    COMPILE = "compile"
    #: With the decoding of images and sounds.
    UPLOADS = "uploads"
    #: The GPU process's other work on the page's calls.
    BROWSER = "browser"
    GPU = "gpu"
    PROBE = "probe"
    #: Nothing that was recorded was under way.
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Cause:
    """A part of a phase, such as one file, function or pipeline."""

    phase: Phase
    #: Empty for what has no name.
    name: str = ""
    source: CodeLocation | None = None


#: Functions that write or translate shaders, in three.js, Babylon.js, PlayCanvas and PixiJS.
_BUILDS_SHADERS = re.compile(r"(?i)shader|wgsl|glsl|NodeBuilder|^getFor(Render|Compute)")
_UPLOADS = frozenset(
    """writeBuffer writeTexture copyExternalImageToTexture createBuffer getMappedRange
    unmap""".split()  # noqa: SIM905
)
_PLAIN = {
    Activity.GC: Cause(Phase.GARBAGE),
    Activity.LAYOUT: Cause(Phase.PAGE, "style and layout"),
    Activity.OTHER: Cause(Phase.PAGE),
    Activity.PROBE: Cause(Phase.PROBE),
}


class SampleCauses:
    """Names the samples of one thread."""

    def __init__(self, stacks: Stacks) -> None:
        self._stacks = stacks
        named = [bool(_BUILDS_SHADERS.search(f.location.function)) for f in stacks.functions]
        #: For each node: whether it is below a library's function that builds shaders.
        self._below_builder: list[bool] = []
        for function, parent in zip(stacks.tree.nodes, stacks.tree.parents, strict=True):
            builds = named[function] and stacks.functions[function].origin is Origin.LIBRARY
            self._below_builder.append(builds or (parent >= 0 and self._below_builder[parent]))
        self._named = named

    def of(self, node: int, activity: Activity) -> Cause | None:
        """Returns None if the thread was idle, or was waiting for the GPU process."""
        if activity not in (Activity.FUNCTIONS, Activity.CALLS):
            return _PLAIN.get(activity)
        stacks = self._stacks
        caller, owner = int(stacks.caller[node]), int(stacks.owner[node])
        phase = Phase.SCRIPT
        if activity is Activity.CALLS and stacks.method_of(node) in _UPLOADS:
            phase = Phase.UPLOADS
        elif self._below_builder[node] or (caller >= 0 and self._named[caller]):
            phase = Phase.SHADERS
        if owner >= 0:
            place = stacks.functions[owner].location
            return Cause(phase, place.function or "(anonymous)", place)
        file = stacks.functions[caller].location.file if caller >= 0 else ""
        return Cause(phase, file.rpartition("/")[2])
