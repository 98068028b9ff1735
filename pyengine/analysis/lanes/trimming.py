"""Cuts the tracks that keep coming from a running page down to the times that are still wanted."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from pyengine.capture.loading import LoadLog
from pyengine.capture.tracks import BrowserTrace, CallTree, SparseSamples, Track, tracks_of

#: A start and an end, in milliseconds from 1970.
Stretch = tuple[float, float]
_STREAMED = BrowserTrace.KIND, SparseSamples.KIND, LoadLog.KIND


def trimmed(
    tracks: Sequence[Track], stretches: Iterable[Stretch], origins_ms: Iterable[float]
) -> list[Track]:
    """Cuts traces and sparse samples to the stretches, and keeps each origin's latest log."""
    wanted = _merged(stretches)
    kept = [track for track in tracks if track.kind not in _STREAMED]
    for track in tracks:
        for trace in tracks_of([track], BrowserTrace):
            whole = trace.start_ms, trace.end_ms
            parts = _inside(whole, wanted)
            kept += [track if part == whole else _cut_trace(trace, *part) for part in parts]
        for samples in tracks_of([track], SparseSamples):
            whole = samples.start_ms, samples.start_ms + sum(samples.gaps_us) / 1000
            parts = _inside(whole, wanted)
            kept += [track if part == whole else _cut_samples(samples, *part) for part in parts]
    logs = {track.data["origin_ms"]: track for track in tracks if track.kind == LoadLog.KIND}
    return kept + [logs[origin_ms] for origin_ms in logs.keys() & set(origins_ms)]


def earliest_ms(tracks: Iterable[Track]) -> float:
    """Returns the first moment that any of the tracks tells of. A log goes back to the start."""
    return min((track.data.get("start_ms", -math.inf) for track in tracks), default=math.inf)


def _merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    for start_ms, end_ms in sorted(stretches):
        if merged and start_ms <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end_ms)
        else:
            merged.append((start_ms, end_ms))
    return merged


def _inside(whole: Stretch, wanted: list[Stretch]) -> Iterator[Stretch]:
    parts = ((max(whole[0], start_ms), min(whole[1], end_ms)) for start_ms, end_ms in wanted)
    return (part for part in parts if part[0] < part[1])


def _cut_trace(trace: BrowserTrace, start_ms: float, end_ms: float) -> Track:
    moved_ms = start_ms - trace.start_ms
    spans = [
        replace(span, start_ms=span.start_ms - moved_ms)
        for span in trace.spans
        if start_ms - span.duration_ms < trace.start_ms + span.start_ms < end_ms
    ]
    return BrowserTrace(start_ms, end_ms, trace.kinds, spans).as_track()


def _cut_samples(samples: SparseSamples, start_ms: float, end_ms: float) -> Track:
    """Keeps whole samples, and of the call tree only what leads to them."""
    edges_ms = samples.start_ms + np.cumsum([0, *samples.gaps_us]) / 1000
    first = max(0, int(np.searchsorted(edges_ms, start_ms, side="right")) - 1)
    rows, tree = slice(first, int(np.searchsorted(edges_ms, end_ms))), samples.tree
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
    began_ms = float(edges_ms[first])
    return SparseSamples(samples.thread, pruned, began_ms, kept, samples.gaps_us[rows]).as_track()
