"""A thread's call tree as a flame graph: each function lies under its caller, as wide as its time.

A click gives a box the focus, and the styles then widen it. So zooming needs no script.
"""

from collections import defaultdict

import numpy as np

from pyengine.analysis.lanes.account import Account
from pyengine.analysis.lanes.functions import Flame
from pyengine.analysis.lanes.stacks import Activity, Stacks
from pyengine.capture.stack import Origin
from pyengine.present.lanes import function_name
from pyengine.present.units import duration, escaped
from pyengine.present.views.lanes import legend

#: Of the thread's time. With the limits after it, this keeps a large engine's graph small.
_LEAST_SHARE = 0.002
_MOST_BOXES, _MOST_ROWS, _MOST_THREADS = 1500, 60, 4
_KINDS = {
    "own": "Your code",
    "library": "Libraries",
    "calls": "WebGPU calls",
    "gc": "Garbage collection",
    "native": "The browser's own",
}


def flame_graphs(account: Account) -> str:
    """Returns the HTML of the busiest threads' flame graphs, or "" if none was sampled."""
    flames = [each for each in account.flames if sum(each.self_ms) > 0]
    if not flames:
        return ""
    first, *others = flames
    others.sort(key=lambda each: -sum(each.self_ms))
    graphs = "".join(_graph(each, account.unit) for each in [first, *others][:_MOST_THREADS])
    hint = "Click a function to zoom in, and the top row to zoom out."
    return f'{legend(_KINDS.items())}{graphs}<div class="view-key">{hint}</div>'


def _graph(flame: Flame, unit: str) -> str:
    stacks, whole_ms = Stacks(flame.tree), sum(flame.self_ms)
    totals_ms = stacks.with_children(np.array(flame.self_ms))
    children: defaultdict[int, list[int]] = defaultdict(list)
    for node in np.argsort(-totals_ms, kind="stable")[:_MOST_BOXES].tolist():
        if totals_ms[node] >= _LEAST_SHARE * whole_ms:
            children[flame.tree.parents[node]].append(node)

    def boxes(parent: int, parent_ms: float, row: int) -> str:
        drawn = []
        for node in children[parent] if row < _MOST_ROWS else ():
            frame, ms = stacks.functions[stacks.function[node]], float(totals_ms[node])
            name, place = escaped(function_name(frame.location), 80), frame.location
            name = "(the browser's other work)" if name == "(program)" else name
            short, full = (
                escaped(text, 120) if place.file else "" for text in (place.short, str(place))
            )
            hint = f"{name} {full}\n{duration(ms)} a {unit}, {ms / whole_ms:.1%}"
            drawn.append(
                f'<div tabindex="-1" style="--share:{ms / parent_ms:.2%}">'
                f'<span class="{_kind(stacks, node)}" title="{hint}">'
                f"{name} <small>{duration(ms)} {short}</small></span>"
                f"{boxes(node, ms, row + 1)}</div>"
            )
        return "".join(drawn)

    top = f"{escaped(flame.thread)} <small>{duration(whole_ms)} a {unit}</small>"
    return f'<div class="flame"><span class="native">{top}</span>{boxes(-1, whole_ms, 0)}</div>'


def _kind(stacks: Stacks, node: int) -> str:
    frame = stacks.functions[stacks.function[node]]
    if frame.origin in (Origin.OWN, Origin.LIBRARY):
        return str(frame.origin)
    return {Activity.CALLS: "calls", Activity.GC: "gc"}.get(stacks.activity[node], "native")
