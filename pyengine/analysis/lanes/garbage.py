"""Which functions fill V8's heap in a frame or run."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from pyengine.analysis.lanes.callbacks import homes_of
from pyengine.analysis.lanes.stacks import Activity, Stacks
from pyengine.analysis.lanes.units import steady_units
from pyengine.analysis.recorder import Recorder
from pyengine.capture.location import CodeLocation
from pyengine.capture.stack import LocatedFrame


class Garbage(NamedTuple):
    """The bytes that the submitting thread allocates in one frame or run."""

    page_bytes: float
    probe_bytes: float
    #: The most first. What a library allocates is charged to the user's function above it, if any.
    makers: list[tuple[LocatedFrame, float]]


def garbage_of(recorder: Recorder, without: Collection[CodeLocation] = ()) -> Garbage | None:
    """Returns None unless allocations were sampled for two frames or runs at least.

    No maker is charged for what is allocated in or below the functions in `without`.
    """
    units = steady_units(recorder)
    for track in recorder.lanes.allocations:
        if not units or units.stream.info.cpu_origin_ms not in track.thread.origins_ms:
            continue
        starts = units.starts_ms[
            (units.starts_ms >= track.start_ms) & (units.ends_ms <= track.end_ms)
        ]
        if len(starts) < 2:
            continue
        stacks = Stacks(track.tree)
        share = np.diff(starts).mean() / (track.end_ms - track.start_ms)
        sizes = np.array(track.size_bytes, np.float64) * share
        page = np.where(stacks.activity == Activity.PROBE, 0, sizes)
        spared = np.array([each.location in without for each in stacks.functions])[stacks.function]
        for node, parent in enumerate(track.tree.parents):
            spared[node] |= parent >= 0 and spared[parent]
        charged = np.where(stacks.owner >= 0, stacks.owner, stacks.caller)
        made = stacks.by_function(np.where(spared, 0, page), charged)
        places = {each.location: at for at, each in enumerate(stacks.functions)}
        for callback, home in homes_of(track.tree).items():
            made[places[home]] += made[places[callback]]
            made[places[callback]] = 0
        makers = [(stacks.functions[at], float(made[at])) for at in np.argsort(-made) if made[at]]
        return Garbage(float(page.sum()), float(sizes.sum() - page.sum()), makers)
    return None
