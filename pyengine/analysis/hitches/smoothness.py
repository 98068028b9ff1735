"""How evenly a stream's frames reached the user: the dropped ones, and the worst 1%."""

import math
from typing import NamedTuple

import numpy as np

from pyengine.analysis.periods import shown_gaps_ms
from pyengine.analysis.summary import Summary


class Smoothness(NamedTuple):
    """The figures of all frames after the start-up, pauses left out."""

    #: How many more frames there would have been if each had come at the usual pace.
    dropped: int
    #: The mean of the longest 1% of the times from frame to frame, and their median.
    worst_ms: float
    usual_ms: float


def smoothness_of(summary: Summary) -> Smoothness | None:
    """Returns None for a page with no animation, and for too few frames."""
    if summary.headline.lone:
        return None
    first = summary.startup.rows.stop if summary.startup else 0
    gaps_ms = shown_gaps_ms(summary.table, slice(first, len(summary.table.frames)))
    if gaps_ms.size < 2 or not (usual_ms := float(np.median(gaps_ms))):
        return None
    # Against the frames around each, since a page that gets slower for good drops none.
    blocks = np.array_split(gaps_ms, math.ceil(gaps_ms.size / 30))
    paces = [np.floor(block / max(usual_ms, np.median(block)) + 0.25) - 1 for block in blocks]
    worst = np.sort(gaps_ms)[-math.ceil(gaps_ms.size / 100) :]
    return Smoothness(int(np.concatenate(paces).clip(0).sum()), float(worst.mean()), usual_ms)
