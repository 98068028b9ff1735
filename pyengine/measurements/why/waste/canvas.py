"""The experiment that draws a frame at the size at which its canvas is shown."""

import contextlib
import math

from pyengine.measurements.why import settings
from pyengine.measurements.why.saved import Evidence, Kind
from pyengine.measurements.why.waste.bound import ViewOf, views_of
from pyengine.measurements.why.waste.spread import Change, replacing
from pyengine.replay.frozen import FrozenFrame

# Times the display's pixels. A little more is a way to smooth edges.
_OVERSIZED = 2.2


async def oversized(frame: FrozenFrame) -> ViewOf | None:
    """Returns the largest canvas that has far more pixels than the display gives it, if any."""
    drawn_to = (
        attachment.get("resolveTarget") or attachment["view"]
        for index, info in enumerate(frame.passes)
        if any(each.canvas for each in info.attachments)
        for attachment in frame.targets(index) or ()
    )
    found = [
        view
        for view in (await views_of(frame, drawn_to)).values()
        if view.shown
        and min(view.shown) > 0
        and view.shape.width * view.shape.height >= _OVERSIZED * math.prod(view.shown)
    ]
    return max(found, key=lambda view: view.shape.size_bytes, default=None)


def as_shown(frame: FrozenFrame, canvas: ViewOf, cleanup: contextlib.ExitStack) -> list[Change]:
    """Returns the change that shrinks every pass of the canvas's size, as resizing it would."""
    assert canvas.shown
    size = canvas.shape.width, canvas.shape.height
    alike = [
        index
        for index, info in enumerate(frame.passes)
        if any((each.width, each.height) == size for each in info.attachments)
    ]
    scale = canvas.shown[0] / size[0], canvas.shown[1] / size[1]
    trials = settings.scaled_together(frame, alike, scale, cleanup)
    if not trials:
        return []
    evidence = Evidence(size=size, shown=canvas.shown, passes=len(trials))
    return [Change(Kind.CANVAS, max(trials), None, evidence, list(trials), replacing(trials))]
