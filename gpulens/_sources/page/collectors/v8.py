"""Turns the results of V8's two profilers into tracks."""

import itertools
from collections.abc import Callable, Iterable, Iterator

from gpulens._browser.devtools import Params
from pyengine.capture.stack import LocatedFrame, StackFrame
from pyengine.capture.tracks import Allocations, CallTree, Samples, Thread

Locate = Callable[[Iterable[StackFrame]], list[LocatedFrame]]


def samples_of(profile: Params, thread: Thread, zero_ms: float, locate: Locate) -> Samples:
    """Converts a `Profiler.Profile`. `zero_ms` is when the browser's steady clock read 0."""
    by_id = {node["id"]: node for node in profile["nodes"]}
    root = profile["nodes"][0]
    tree, nodes = _tree(root, lambda node: [by_id[i] for i in node.get("children", ())], locate)
    index = {node["id"]: at for at, node in enumerate(nodes)}
    # V8 merges two queues of samples, and not quite in order.
    timed = zip(itertools.accumulate(profile["timeDeltas"]), profile["samples"], strict=True)
    ordered = sorted((max(0, at_us), index[node]) for at_us, node in timed if node in index)
    gaps_us = [b - a for a, b in itertools.pairwise([0, *(at_us for at_us, _ in ordered)])]
    start_ms = zero_ms + profile["startTime"] / 1000
    return Samples(thread, tree, start_ms, [node for _, node in ordered], gaps_us)


def allocations_of(
    profile: Params, thread: Thread, start_ms: float, end_ms: float, locate: Locate
) -> Allocations:
    """Converts a `HeapProfiler.SamplingHeapProfile`."""
    tree, nodes = _tree(profile["head"], lambda node: node["children"], locate)
    return Allocations(thread, tree, start_ms, end_ms, [int(node["selfSize"]) for node in nodes])


def _tree(
    root: Params, children: Callable[[Params], list[Params]], locate: Locate
) -> tuple[CallTree, list[Params]]:
    """Returns the tree below V8's root, and V8's node for each of its own."""
    walked = list(_depth_first(root, children))
    frames = [StackFrame.from_devtools(node["callFrame"]) for node, _ in walked]
    # V8 gives no address to a function that it has inlined, unless it also saw it called.
    urls = {frame.script: frame.url for frame in frames if frame.url}
    located = locate(
        StackFrame(urls.get(f.script, f.url), f.line, f.column, f.function, f.script)
        for f in frames
    )
    functions = {frame: at for at, frame in enumerate(dict.fromkeys(located))}
    nodes, parents = [functions[frame] for frame in located], [parent for _, parent in walked]
    return CallTree(list(functions), nodes, parents), [node for node, _ in walked]


def _depth_first(
    root: Params, children: Callable[[Params], list[Params]]
) -> Iterator[tuple[Params, int]]:
    waiting = [(child, -1) for child in reversed(children(root))]
    for index in itertools.count():
        if not waiting:
            return
        node, parent = waiting.pop()
        yield node, parent
        waiting += [(child, index) for child in reversed(children(node))]
