"""Reads a call tree: what each node is doing, and which function answers for it."""

from collections import Counter
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pyengine.analysis.lanes.methods import WEBGPU_METHODS
from pyengine.capture.stack import LocatedFrame, Origin
from pyengine.capture.tracks import CallTree

_Floats = NDArray[np.float64]
_Indices = NDArray[np.intp]


class Activity(IntEnum):
    """What a thread is doing. The first three are the script lane."""

    #: JavaScript and WebAssembly, with the built-in functions that they call.
    FUNCTIONS = 0
    #: Inside a WebGPU method.
    CALLS = 1
    GC = 2
    #: Style, layout and paint.
    LAYOUT = 3
    #: Whatever else the browser does in the thread, such as passing messages.
    OTHER = 4
    #: Inside a call that waits for the GPU process.
    STALL = 5
    PROBE = 6
    IDLE = 7


_OF_V8 = {
    "(garbage collector)": Activity.GC,
    "(idle)": Activity.IDLE,
    "(program)": Activity.OTHER,
}


class Stacks:
    """A call tree, with arrays that have an item for each node. -1 stands for no function."""

    def __init__(self, tree: CallTree) -> None:
        self.tree = tree
        self.functions = tree.functions
        self.function: _Indices = np.array(tree.nodes, np.intp)
        rows: list[tuple[Activity, int, int]] = []
        frames = [tree.functions[index] for index in tree.nodes]
        for node, (frame, parent) in enumerate(zip(frames, tree.parents, strict=True)):
            above, caller, owner = rows[parent] if parent >= 0 else (Activity.OTHER, -1, -1)
            if frame.origin in (Origin.OWN, Origin.LIBRARY):
                index = tree.nodes[node]
                rows.append((Activity.FUNCTIONS, index, index if frame.own else owner))
            else:
                rows.append((_activity(frames, tree.parents, node, above), caller, owner))
        columns = np.array(rows, np.intp).reshape(-1, 3).T
        self.activity: _Indices = columns[0]
        #: The innermost of the page's functions on the node's stack, and the innermost own one.
        self.caller: _Indices = columns[1]
        self.owner: _Indices = columns[2]

    def method_of(self, node: int) -> str:
        """Returns the WebGPU method that a node of the activity `CALLS` is, or is inside."""
        while (name := self.functions[self.function[node]].location.function) not in WEBGPU_METHODS:
            node = self.tree.parents[node]
        return str(name)

    def by_function(self, amounts: _Floats, functions: _Indices) -> _Floats:
        """Adds up the nodes' amounts by `caller` or `owner`. Further axes stay as they are."""
        sums = np.zeros((len(self.functions) + 1, *amounts.shape[1:]))
        np.add.at(sums, functions, amounts)
        return sums[:-1]

    def totals(self, amounts: _Floats) -> _Floats:
        """Returns each function's amount with that of all that it calls. Recursion counts once."""
        outermost = np.where(self._is_outermost, self.function, -1)
        return self.by_function(self.with_children(amounts), outermost)

    def with_children(self, amounts: _Floats) -> _Floats:
        """Returns each node's amount with that of all the nodes below it."""
        sums = np.array(amounts, np.float64)
        for node in reversed(range(len(sums))):
            if (parent := self.tree.parents[node]) >= 0:
                sums[parent] += sums[node]
        return sums

    @cached_property
    def _is_outermost(self) -> NDArray[np.bool_]:
        nodes, path, found = self.tree.nodes, list[int](), []
        on_path: Counter[int] = Counter()
        for node, parent in enumerate(self.tree.parents):
            while path and path[-1] != parent:
                on_path[nodes[path.pop()]] -= 1
            found.append(not on_path[nodes[node]])
            on_path[nodes[node]] += 1
            path.append(node)
        return np.array(found, np.bool_)


def _activity(
    frames: list[LocatedFrame], parents: list[int], node: int, above: Activity
) -> Activity:
    """Returns the activity of a node of the probe or the browser. `above` is its parent's."""
    name = frames[node].location.function
    if frames[node].origin is Origin.PROBE:
        return Activity.PROBE
    if name not in WEBGPU_METHODS:
        return _OF_V8.get(name, above)
    # The page's call passes through the probe's wrappers, which have no names, and one function
    # that forwards it from each to the next. The probe's own calls come from deeper in its code.
    node = caller = parents[node]
    while node >= 0 and frames[node].origin is Origin.PROBE:
        if frames[node].location.function and frames[node] != frames[caller]:
            return Activity.PROBE
        node = parents[node]
    return Activity.CALLS if node >= 0 else Activity.PROBE
