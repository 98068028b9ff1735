"""A thread's samples as a flame chart: when each function was on the stack."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyengine.analysis.lanes.stacks import Activity
from pyengine.analysis.lanes.threads import SampledThread
from pyengine.capture.location import CodeLocation
from pyengine.capture.stack import LocatedFrame, Origin

#: Stands for all of the probe's own work.
_PROBE = LocatedFrame(CodeLocation("", 0, "(GPU Lens)"), Origin.PROBE)


class StackBar(NamedTuple):
    """Consecutive samples that had one function at one depth. Times count from 1970."""

    start_ms: float
    end_ms: float
    #: 0 for the outermost function.
    depth: int
    function: LocatedFrame


def stack_bars(
    thread: SampledThread, start_ms: float = -math.inf, end_ms: float = math.inf
) -> Iterator[StackBar]:
    """Yields the bars between two moments, as they end. The probe's wrappers are left out."""
    stacks = thread.stacks

    @functools.cache
    def stack_of(node: int) -> list[LocatedFrame]:
        activity, frames = stacks.activity[node], []
        while node >= 0 and activity != Activity.IDLE:
            frames.append(stacks.functions[stacks.function[node]])
            node = stacks.tree.parents[node]
        if activity == Activity.PROBE:
            callers = (each for each in frames if each.origin in (Origin.OWN, Origin.LIBRARY))
            return [_PROBE, *callers][::-1]
        return [each for each in reversed(frames) if each.origin is not Origin.PROBE]

    edges_ms = np.clip(thread.edges_ms, start_ms, end_ms)
    inside = np.flatnonzero(np.diff(edges_ms))
    samples = zip(
        edges_ms[inside].tolist(), map(stack_of, thread.nodes[inside].tolist()), strict=True
    )
    begun: list[tuple[float, LocatedFrame]] = []
    for now_ms, stack in itertools.chain(samples, [(float(edges_ms[-1]), [])]):
        shared = 0
        while shared < min(len(begun), len(stack)) and begun[shared][1] is stack[shared]:
            shared += 1
        while len(begun) > shared:
            since_ms, function = begun.pop()
            yield StackBar(since_ms, now_ms, len(begun), function)
        begun += [(now_ms, function) for function in stack[shared:]]
