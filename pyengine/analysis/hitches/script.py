"""What the page's thread did in a hitch beyond its usual work, from V8's samples."""

import re
from collections.abc import Iterator

import numpy as np

from pyengine.analysis.costs import Floats
from pyengine.analysis.hitches.window import Window
from pyengine.analysis.lanes.stacks import Activity
from pyengine.analysis.lanes.threads import SampledThread
from pyengine.capture.contents import CauseKind, HitchCause
from pyengine.capture.location import CodeLocation

#: A thread that the system has set aside gives one sample, however long that lasts. So work
#: counts only with this many samples more than usual.
_FEWEST_SAMPLES = 4
#: A library's function is named if it holds this share of its caller's time.
_MOST_OF = 0.6
_BUILDS_SHADERS = re.compile("(?i)build|compile|shader|program")
_UPLOADS = ("writeBuffer", "writeTexture", "copyExternalImageToTexture", "createBuffer")
BUILDING = "shaders built in JavaScript"


class ScriptExcess:
    """The time and the samples that each node of the call tree had beyond its usual ones."""

    def __init__(self, thread: SampledThread, window: Window) -> None:
        self._stacks = thread.stacks
        self._ms, self._samples = _spent(thread, window.start_ms, window.end_ms)
        if window.before:
            usual = _spent(thread, window.moment_of(window.before[0]), window.start_ms)
            scale = len(window.frames) / len(window.before)
            self._ms, self._samples = self._ms - scale * usual[0], self._samples - scale * usual[1]
        is_upload = np.zeros(len(self._ms), np.bool_)
        for node in np.flatnonzero(self._ms[:, Activity.CALLS]).tolist():
            is_upload[node] = self._stacks.method_of(node) in _UPLOADS
        self._is_upload = is_upload

    def causes(self, *, makes_pipelines: bool) -> Iterator[HitchCause]:
        """Yields garbage collection, layout, and each of the user's functions with its callees."""
        for activity, kind, name in (
            (Activity.GC, CauseKind.GARBAGE, "garbage collection"),
            (Activity.LAYOUT, CauseKind.LAYOUT, "style and layout"),
        ):
            if self._samples[:, activity].sum() >= _FEWEST_SAMPLES:
                yield HitchCause(kind, name, float(self._ms[:, activity].sum()))
        ms, samples = (
            each[:, Activity.FUNCTIONS] + each[:, Activity.CALLS] * ~self._is_upload
            for each in (self._ms, self._samples)
        )
        owners = self._stacks.owner
        for owner in np.flatnonzero(np.bincount(owners + 1, samples) >= _FEWEST_SAMPLES) - 1:
            yield self._function(int(owner), ms * (owners == owner), makes_pipelines)

    def uploader(self) -> CodeLocation | None:
        """Returns the user's function whose uploads took the most time beyond the usual."""
        stacks = self._stacks
        ms = self._ms[:, [Activity.CALLS, Activity.STALL]].sum(axis=1) * self._is_upload
        by_owner = stacks.by_function(ms, stacks.owner)
        return stacks.functions[by_owner.argmax()].location if by_owner.max(initial=0) else None

    def _function(self, owner: int, ms: Floats, makes_pipelines: bool) -> HitchCause:
        stacks, total_ms = self._stacks, float(ms.sum())
        own = stacks.functions[owner].location if owner >= 0 else None
        heavy = np.flatnonzero(stacks.with_children(ms) >= _MOST_OF * total_ms).tolist()
        # Outermost first, since a node follows its parent.
        inside = [
            stacks.functions[stacks.caller[node]].location.function
            for node in heavy
            if stacks.owner[node] == owner and stacks.caller[node] not in (owner, -1)
        ]
        if makes_pipelines and any(map(_BUILDS_SHADERS.search, inside)):
            return HitchCause(CauseKind.COMPILE, BUILDING, total_ms, source=own)
        callee = next(filter(None, reversed(inside)), None)
        if own is None:
            return HitchCause(CauseKind.FUNCTION, callee or "library code", total_ms)
        name = own.function or f"the function at {own.short}"
        detail = f"in a library's {callee}" if callee else ""
        return HitchCause(CauseKind.FUNCTION, name, total_ms, source=own, detail=detail)


def _spent(thread: SampledThread, start_ms: float, end_ms: float) -> tuple[Floats, Floats]:
    """Returns nodes x activities, in milliseconds and in samples."""
    ms = thread.between(start_ms, end_ms).ms
    inside = slice(*np.searchsorted(thread.edges_ms[1:], [start_ms, end_ms]))
    samples = np.zeros_like(ms)
    np.add.at(samples, (thread.nodes[inside], thread.activities[inside]), 1)
    return ms, samples
