"""Cuts the tracks that keep coming from a running page down to the times that are still wanted."""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pyengine.analysis.lanes.pieces import Piece
from pyengine.analysis.lanes.span_table import SpanTable
from pyengine.capture.loading import LoadLog
from pyengine.capture.tracks import BrowserTrace, CallTree, SparseSamples

#: A start and an end, in milliseconds from 1970.
Stretch = tuple[float, float]
_At = TypeVar("_At", int, float)
_STREAMED = BrowserTrace.KIND, SparseSamples.KIND, LoadLog.KIND


def trimmed(
    pieces: Sequence[Piece], stretches: Iterable[Stretch], origins_ms: Iterable[float]
) -> list[Piece]:
    """Cuts traces and sparse samples to the stretches, and keeps each origin's latest log.

    What needs no cut is not read again. Of a trace only the table is kept.
    """
    wanted = _merged(stretches)
    kept = [piece for piece in pieces if piece.kind not in _STREAMED]
    for piece in pieces:
        if trace := piece.trace:
            whole = trace.start_ms, trace.end_ms
            parts = _inside(whole, wanted)
            kept += [Piece(trace if part == whole else _cut_trace(trace, *part)) for part in parts]
        elif samples := piece.samples:
            edges_ms = piece.edges_ms
            kept += [
                piece
                if stop - first == len(samples.nodes)
                else _cut_samples(samples, slice(first, stop), float(edges_ms[first]))
                for first, stop in _rows_inside(edges_ms, wanted)
            ]
    logs = {piece.log.origin_ms: piece for piece in pieces if piece.log}
    return kept + [logs[origin_ms] for origin_ms in logs.keys() & set(origins_ms)]


def _merged(stretches: Iterable[tuple[_At, _At]]) -> list[tuple[_At, _At]]:
    merged: list[tuple[_At, _At]] = []
    for start_ms, end_ms in sorted(stretches):
        if merged and start_ms <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end_ms)
        else:
            merged.append((start_ms, end_ms))
    return merged


def _inside(whole: Stretch, wanted: list[Stretch]) -> Iterator[Stretch]:
    first = bisect.bisect_right(wanted, whole[0], key=lambda stretch: stretch[1])
    stop = bisect.bisect_left(wanted, whole[1], key=lambda stretch: stretch[0])
    parts = ((max(whole[0], start), min(whole[1], end)) for start, end in wanted[first:stop])
    return (part for part in parts if part[0] < part[1])


def _rows_inside(edges_ms: NDArray[np.float64], wanted: list[Stretch]) -> list[tuple[int, int]]:
    """Returns the first row and the stop of each run of samples that overlap the wanted times.

    A long sample may reach into two stretches. It joins them, or each cut would copy it again.
    """
    return _merged(
        (int(edges_ms.searchsorted(start_ms, "right")) - 1, int(edges_ms.searchsorted(end_ms)))
        for start_ms, end_ms in _inside((edges_ms[0], edges_ms[-1]), wanted)
    )


def _cut_trace(trace: SpanTable, start_ms: float, end_ms: float) -> SpanTable:
    moved_ms = start_ms - trace.start_ms
    inside = trace.spans(None, start_ms, end_ms)
    spans = [replace(span, start_ms=span.start_ms - moved_ms) for span in inside]
    return SpanTable(BrowserTrace(start_ms, end_ms, trace.kinds, spans))


def _cut_samples(samples: SparseSamples, rows: slice, began_ms: float) -> Piece:
    """Keeps these samples, and of the call tree only what leads to them."""
    tree = samples.tree
    used = set(samples.nodes[rows])
    for node in reversed(range(len(tree.nodes))):
        if node in used:
            used.add(tree.parents[node])
    nodes = sorted(used - {-1})
    moved = dict(zip([-1, *nodes], itertools.count(-1)))
    functions = dict(zip(dict.fromkeys(tree.nodes[node] for node in nodes), itertools.count()))
    pruned = CallTree(
        [tree.functions[at] for at in functions],
        [functions[tree.nodes[node]] for node in nodes],
        [moved[tree.parents[node]] for node in nodes],
    )
    kept = [moved[node] for node in samples.nodes[rows]]
    cut = SparseSamples(samples.thread, pruned, began_ms, kept, samples.gaps_us[rows])
    return Piece(cut.as_track())
