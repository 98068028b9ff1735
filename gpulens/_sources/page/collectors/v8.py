"""Turns the results of V8's two profilers into tracks."""

import itertools
from collections.abc import Callable, Iterable, Iterator

from gpulens._browser.devtools import Params
from gpulens._sources.page.probe_code import PROBE_URL
from pyengine.capture.stack import LocatedFrame, StackFrame
from pyengine.capture.tracks import Allocations, CallTree, Samples, Thread

Locate = Callable[[Iterable[StackFrame]], list[LocatedFrame]]
_RESTART = {"functionName": "(starting the sampler)", "url": PROBE_URL, "scriptId": "probe"}


def samples_of(profiles: list[Params], thread: Thread, zero_ms: float, locate: Locate) -> Samples:
    """Joins a thread's `Profiler.Profile`s. `zero_ms` is when the browser's steady clock read 0."""
    start_us, tops = profiles[0]["startTime"], []
    timed: list[tuple[int, Params]] = []
    for profile in profiles:
        by_id = {node["id"]: node for node in profile["nodes"]}
        for node in by_id.values():
            node["children"] = [by_id[child] for child in node.get("children", ())]
        tops += profile["nodes"][0]["children"]
        times_us = itertools.accumulate(profile["timeDeltas"], initial=profile["startTime"])
        if timed and profile["timeDeltas"]:
            # The thread has spent the time since the last profile on starting this one.
            tops.append({"callFrame": _RESTART, "children": []})
            timed.append((profile["startTime"] + profile["timeDeltas"][0] - 1, tops[-1]))
        timed += zip(list(times_us)[1:], (by_id[each] for each in profile["samples"]), strict=True)
    tree, nodes = _tree(tops, locate)
    index = {id(node): at for at, node in enumerate(nodes)}
    # V8 merges two queues of samples, and not quite in order.
    ordered = sorted(
        (max(start_us, us), index[id(node)]) for us, node in timed if id(node) in index
    )
    gaps_us = [b - a for a, b in itertools.pairwise([start_us, *(us for us, _ in ordered)])]
    return Samples(thread, tree, zero_ms + start_us / 1000, [node for _, node in ordered], gaps_us)


def allocations_of(
    profile: Params, thread: Thread, start_ms: float, end_ms: float, locate: Locate
) -> Allocations:
    """Converts a `HeapProfiler.SamplingHeapProfile`."""
    tree, nodes = _tree(profile["head"]["children"], locate)
    return Allocations(thread, tree, start_ms, end_ms, [int(node["selfSize"]) for node in nodes])


def _tree(tops: list[Params], locate: Locate) -> tuple[CallTree, list[Params]]:
    """Returns the tree below V8's root, and V8's node for each of its own."""
    walked = list(_depth_first(tops))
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


def _depth_first(tops: list[Params]) -> Iterator[tuple[Params, int]]:
    waiting = [(child, -1) for child in reversed(tops)]
    for index in itertools.count():
        if not waiting:
            return
        node, parent = waiting.pop()
        yield node, parent
        waiting += [(child, index) for child in reversed(node["children"])]
