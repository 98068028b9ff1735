"""What each of a page's functions, and each WebGPU method, costs in a frame or run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyengine.analysis.costs import Floats
from pyengine.analysis.lanes.amounts import Amount, Batches
from pyengine.analysis.lanes.stacks import Activity
from pyengine.analysis.lanes.threads import SampledThread, ThreadTime
from pyengine.analysis.lanes.units import Units
from pyengine.capture.location import CodeLocation
from pyengine.capture.stack import LocatedFrame, Origin
from pyengine.capture.tracks import CallTree

_MOST_FUNCTIONS = 500


@dataclass(frozen=True, slots=True)
class FunctionCost:
    """One function, with the three times of `FunctionTime`."""

    #: Where it begins.
    location: CodeLocation
    own: bool
    #: The kind of its thread, such as "page" or "worker".
    thread: str
    #: Whether that is the thread that submits the frames.
    submits: bool
    self_time: Amount
    charged: Amount
    total: Amount
    #: For the user's own: the library's function in which its calls spend the most.
    library: CodeLocation | None = None


@dataclass(frozen=True, slots=True)
class MethodCost:
    """The time inside one WebGPU method, below one of the user's functions or none."""

    name: str
    owner: CodeLocation | None
    time: Amount


@dataclass(frozen=True, slots=True)
class Flame:
    """One thread's call tree without the probe and the idle time, for a flame graph."""

    thread: str
    tree: CallTree
    #: For each node, in a frame or run, without its children.
    self_ms: list[float]


class ThreadCosts:
    """One thread's time in some frames or runs."""

    def __init__(self, sampled: SampledThread, units: Units, *, submits: bool) -> None:
        self.sampled, self.submits = sampled, submits
        self.batches = Batches(len(units.starts_ms), sampled.interval_ms)
        self._count = len(units.starts_ms)
        self._times = [
            sampled.between(units.starts_ms[rows], units.ends_ms[rows])
            for rows in self.batches.rows
        ]
        self.whole = ThreadTime(sampled.stacks, np.sum([time.ms for time in self._times], axis=0))

    def of(self, *activities: Activity) -> Amount:
        """Returns the time of these activities."""
        return self.batches.amount(np.array([time.of(*activities) for time in self._times]))

    def functions(self) -> dict[LocatedFrame, Floats]:
        """Returns the times of `FunctionTime` x batches, for each function that had any."""
        sums = np.stack([time.columns() for time in self._times], axis=-1)
        functions = enumerate(self.sampled.stacks.functions)
        page = (Origin.OWN, Origin.LIBRARY)
        return {each: sums[at] for at, each in functions if each.origin in page and sums[at].any()}

    def libraries(self) -> dict[LocatedFrame, CodeLocation]:
        """Returns the costliest of the library functions that each own function calls."""
        stacks = self.sampled.stacks
        below = stacks.with_children(self.whole.ms[:, Activity.FUNCTIONS])
        called: defaultdict[LocatedFrame, Counter[CodeLocation]] = defaultdict(Counter)
        for node, parent in enumerate(stacks.tree.parents):
            callee = stacks.functions[stacks.function[node]]
            if callee.origin is Origin.LIBRARY and parent >= 0 and stacks.caller[parent] >= 0:
                called[stacks.functions[stacks.caller[parent]]][callee.location] += below[node]
        return {each: times.most_common(1)[0][0] for each, times in called.items() if each.own}

    def methods(self) -> list[MethodCost]:
        """Returns the time of each WebGPU method, by the user's function that leads to it."""
        stacks = self.sampled.stacks
        by_node = np.stack([time.ms[:, Activity.CALLS] for time in self._times], axis=-1)
        sums: dict[tuple[str, int], Floats] = {}
        for node in np.flatnonzero(by_node.any(axis=1)).tolist():
            key = stacks.method_of(node), int(stacks.owner[node])
            sums[key] = sums.get(key, 0) + by_node[node]
        return [
            MethodCost(
                name, stacks.functions[at].location if at >= 0 else None, self.batches.amount(ms)
            )
            for (name, at), ms in sums.items()
        ]

    def flame(self) -> Flame:
        """Returns the call tree. What the probe's functions call hangs from their caller."""
        stacks = self.sampled.stacks
        own = self.whole.ms[:, : Activity.STALL].sum(axis=1) / self._count
        below = stacks.with_children(own)
        functions: dict[LocatedFrame, int] = {}
        #: From a kept node's parent and function to its index, and from each old node to that.
        kept: dict[tuple[int, int], int] = {}
        moved = {-1: -1}
        self_ms: list[float] = []
        for node, parent in enumerate(stacks.tree.parents):
            frame = stacks.functions[stacks.function[node]]
            moved[node] = moved[parent]
            if below[node] and frame.origin is not Origin.PROBE:
                key = moved[parent], functions.setdefault(frame, len(functions))
                moved[node] = kept.setdefault(key, len(kept))
                self_ms += [0.0] * (len(kept) - len(self_ms))
                self_ms[moved[node]] += round(float(own[node]), 6)
        tree = CallTree(list(functions), [key[1] for key in kept], [key[0] for key in kept])
        return Flame(self.sampled.thread.kind, tree, self_ms)


def function_costs(threads: Sequence[ThreadCosts]) -> list[FunctionCost]:
    """Returns the functions that have the most time, by self time. A pool's workers add up."""
    sums: dict[tuple[LocatedFrame, str, bool], Floats] = {}
    libraries: dict[LocatedFrame, CodeLocation] = {}
    for thread in threads:
        libraries = thread.libraries() | libraries
        for function, ms in thread.functions().items():
            key = function, thread.sampled.thread.kind, thread.submits
            sums[key] = sums.get(key, 0) + ms
    # A function of the user's that only calls others is kept for what it is charged.
    kept = sorted(sums, key=lambda key: -sums[key][:2].sum(axis=1).max())[:_MOST_FUNCTIONS]
    costs = []
    for function, kind, submits in kept:
        own, charged, total = map(threads[0].batches.amount, sums[function, kind, submits])
        times = own, charged if function.own else own, total
        place = function.location, function.own, kind, submits
        costs.append(FunctionCost(*place, *times, libraries.get(function)))
    return sorted(costs, key=lambda cost: (-cost.self_time.mean_ms, -cost.total.mean_ms))
