"""Gives a nameless callback, such as that of a `forEach`, to the function that it is written in."""

from collections.abc import Sequence
from dataclasses import replace

from pyengine.analysis.lanes.amounts import added
from pyengine.analysis.lanes.functions import FunctionCost
from pyengine.analysis.lanes.stacks import Stacks
from pyengine.capture.location import CodeLocation
from pyengine.capture.tracks import CallTree
from pyengine.grouping import grouped

#: A profile does not say where a function ends. A callback this far below its start is outside.
_MOST_LINES = 30


def homes_of(tree: CallTree) -> dict[CodeLocation, CodeLocation]:
    """Returns each such callback's home: the named function that calls it, and begins above it."""
    owners, homes = Stacks(tree).owner, dict[CodeLocation, CodeLocation]()
    named = [each.location for each in tree.functions if each.own and each.location.function]
    for function, parent in zip(tree.nodes, tree.parents, strict=True):
        if not tree.functions[function].own or parent < 0 or owners[parent] < 0:
            continue
        inner, outer = tree.functions[function].location, tree.functions[owners[parent]].location
        outer = homes.get(outer, outer)
        # A source map may give a callback the name of the function around it.
        is_nameless = inner != outer and inner.function in ("", outer.function)
        if not (is_nameless and outer.function and inner.file == outer.file):
            continue
        lines = (each.line for each in named if each.file == outer.file and each != inner)
        is_parted = any(outer.line < line <= inner.line for line in lines)
        if 0 <= inner.line - outer.line <= _MOST_LINES and not is_parted:
            homes[inner] = outer
    return homes


def with_callbacks(
    costs: Sequence[FunctionCost], homes: dict[CodeLocation, CodeLocation]
) -> list[FunctionCost]:
    """Returns the costs with each callback's added to its home's."""
    parts = grouped(costs, lambda c: (homes.get(c.location, c.location), c.thread, c.submits))
    return [
        replace(
            max(own, key=lambda each: each.charged.mean_ms),
            location=home,
            self_time=added([each.self_time for each in own]),
            charged=added([each.charged for each in own]),
        )
        for (home, _, _), own in parts.items()
    ]
