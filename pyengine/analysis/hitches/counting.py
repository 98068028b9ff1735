"""Counts the hitches that a budget or a gate holds against a page."""

import math
from collections.abc import Sequence

from pyengine.analysis.hitches.detector import FRAMES_NEEDED, MAX_HITCHES
from pyengine.analysis.usage.counts import Count
from pyengine.capture.contents import Hitch


def own_hitches(hitches: Sequence[Hitch], frames: int) -> Count:
    """Returns how many hitches the page caused in so many frames or runs.

    One with no cause is the machine's if the page was watched, and in doubt if it was not.
    """
    if frames <= FRAMES_NEEDED:
        return Count()
    caused = sum(bool(hitch.causes) for hitch in hitches)
    in_doubt = sum(not (hitch.causes or hitch.watched) for hitch in hitches)
    return Count.between(caused, math.inf if len(hitches) >= MAX_HITCHES else caused + in_doubt)
