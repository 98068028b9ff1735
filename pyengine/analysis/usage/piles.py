"""Finds what piles up in a `Retention`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine.analysis.usage.leaks import growth_of
from pyengine.analysis.usage.retention import ANY_ARRAY, ARRAY_BUFFERS, HEAP, Retention, Site
from pyengine.capture.location import CodeLocation
from pyengine.gpu.ledger import TYPES

#: Fewer cannot tell a leak from loading.
FEWEST_LOOKS = 8
#: The looks before this one only decide whether to go on, and do not yet follow an engine.
_FIRST = 2
#: Slower growth of the heap is lost in that of compiled code, and takes hours to matter.
_LEAST_HEAP_BYTES_A_FRAME, _LEAST_HEAP_BYTES_A_SECOND = 256, 4000
#: The most heap that an engine, or the probe, needs to keep track of one WebGPU object.
_RECORD_BYTES = 4096
#: A function with less of the heap's growth than this is not named.
_LEAST_SHARE = 0.1


@dataclass(frozen=True, slots=True, kw_only=True)
class Leak:
    """Objects that one line makes in frame after frame, and that are never freed."""

    #: A type of WebGPU object, such as "texture" or "view", or "heap" for JavaScript's.
    type: str
    #: The objects' label, or the function that allocates. It may be empty.
    name: str = ""
    #: Such as "256x256 rgba8unorm" or "Float32Array". It may be empty.
    shape: str = ""
    #: The engine's object that uses them.
    object: str | None = None
    source: CodeLocation | None = None
    #: None for a type whose size WebGPU does not tell.
    bytes_per_frame: float | None = None
    objects_per_frame: float | None = None
    #: The other types that pile up at the same line or for the same object.
    along_with: tuple[str, ...] = ()


def leaks_in(watch: Retention) -> list[Leak]:
    """Returns the leaks: WebGPU's with the most bytes first, and then the heap's."""
    if len(watch.frames) < FEWEST_LOOKS:
        return []
    steady = [site for site in watch.sites if _rate(watch, site.kept)]
    proven = _proven_leaks(watch, steady)
    uncounted = (
        s for s in steady if _has_no_size(s) and _rise(watch.totals.get(s.type, [])) is None
    )
    objects = [*proven, *(_leak(watch, s) for s in uncounted if _goes_along(watch, s, proven))]
    heap = _merged(_heap_leaks(watch, [site for site in steady if site.type == HEAP], objects))
    heap = [leak for leak in heap if not _is_bookkeeping(leak, objects)]
    whole = sum(leak.bytes_per_frame or 0 for leak in heap)
    least = max(_least_heap_rate(watch, 0), _LEAST_SHARE * whole)
    return [*_merged(objects), *(leak for leak in heap if (leak.bytes_per_frame or 0) >= least)]


def types_to_count(watch: Retention) -> set[str]:
    """Returns the types with no size whose total must be counted to tell whether they leak.

    A count walks the whole heap, which takes far longer than a look. It is not needed for what
    has stopped growing, or for the views and bind groups of a texture that is known to leak.
    """
    steady = [site for site in watch.sites if site.type != HEAP and _rate(watch, site.kept)]
    proven = _proven_leaks(watch, steady)
    return {s.type for s in steady if _has_no_size(s) and not _goes_along(watch, s, proven)}


def growing_types(watch: Retention, looks: int) -> set[str]:
    """Returns the types that have grown since so many looks ago, and so may leak."""
    since = max(0, len(watch.frames) - 1 - looks)
    least = _least_heap_rate(watch, since) * (watch.frames[-1] - watch.frames[since])
    types = {s.type for s in watch.sites if s.type != HEAP and s.kept[-1] > s.kept[since]}
    # Compiling lifts one function after another for a moment. A leak lifts the same ones.
    heap = [s.kept[since:] for s in watch.sites if s.type == HEAP]
    if any((np.diff(kept) > 0).all() and kept[-1] - kept[0] >= least for kept in heap):
        types.add(HEAP)
    for kind in (*TYPES, HEAP, ARRAY_BUFFERS):
        if (rise := _rise(watch.totals.get(kind, [])[since:])) is None:
            continue
        if rise <= (0 if kind in TYPES else least / 2):
            types.discard(kind)
        elif kind != HEAP:
            types.add(kind)
    return types


def quiet_frames(watch: Retention, kind: str) -> int:
    """Returns for how many of the watch's last frames the page's total of a type did not rise."""
    known = [(f, n) for f, n in zip(watch.frames, watch.totals.get(kind, ()), strict=False) if n]
    return known[-1][0] - next(f for f, n in known if n >= known[-1][1]) if known else 0


def _has_no_size(site: Site) -> bool:
    return site.type not in (*TYPES, HEAP)


def _proven_leaks(watch: Retention, steady: Iterable[Site]) -> list[Leak]:
    """Returns the leaks of WebGPU objects that the page's totals bear out."""
    return [_leak(watch, s) for s in steady if s.type != HEAP and _adds_to_total(watch, s)]


def _goes_along(watch: Retention, site: Site, leaks: Iterable[Leak]) -> bool:
    """Returns whether a site has the line or the object of a leak of textures or buffers."""
    return any(each.type in TYPES and _same_cause(each, _leak(watch, site)) for each in leaks)


def _rate(watch: Retention, series: Sequence[int | None]) -> float:
    """Returns the growth in a frame, or 0 unless it keeps its pace to the end."""
    frames, kept = (np.array(each[_FIRST:], np.float64) for each in (watch.frames, series))
    if len(kept) != len(frames) or len(kept) < 2 or np.isnan(kept).any():
        return 0
    if not growth_of(frames, kept).least:
        return 0
    half = len(kept) // 2
    early, late = (np.diff(kept[ends])[0] for ends in ([0, half], [half, -1]))
    early_frames, late_frames = frames[half] - frames[0], frames[-1] - frames[half]
    if late <= 0 or 2 * late * early_frames < early * late_frames:
        return 0  # A cache that is filling, or code that is being compiled.
    return float((early + late) / (early_frames + late_frames))


def _rise(series: Sequence[int | None]) -> int | None:
    known = [each for each in series if each is not None]
    return known[-1] - known[0] if known[1:] else None


def _adds_to_total(watch: Retention, site: Site) -> bool:
    """Returns whether the objects that a site keeps raise the total of their type.

    A full cache or history keeps each new object too, but lets an older one go for it.
    """
    totals = np.array(watch.totals.get(site.type, []), np.float64)
    looks = np.flatnonzero(~np.isnan(totals))
    # Every pair of looks has a vote, so neither loading at the start nor one odd look decides.
    earlier, later = (looks[each] for each in np.triu_indices(len(looks), 1))
    kept = np.array(site.kept)
    votes = 2 * (totals[later] - totals[earlier]) > kept[later] - kept[earlier]
    return bool(2 * votes.sum() > len(votes))


def _least_heap_rate(watch: Retention, since: int) -> float:
    frames = max(1, watch.frames[-1] - watch.frames[since])
    by_time = _LEAST_HEAP_BYTES_A_SECOND * (watch.seconds[-1] - watch.seconds[since]) / frames
    return max(_LEAST_HEAP_BYTES_A_FRAME, by_time)


def _leak(watch: Retention, site: Site) -> Leak:
    frames = watch.frames[-1] - watch.frames[_FIRST]
    return Leak(
        type=site.type,
        name=site.name,
        shape=site.shape,
        object=site.object or None,
        source=site.source,
        bytes_per_frame=_rate(watch, site.kept) if site.type in (*TYPES, HEAP) else None,
        objects_per_frame=(site.counts[-1] - site.counts[_FIRST]) / frames if site.counts else None,
    )


def _heap_leaks(watch: Retention, steady: list[Site], objects: list[Leak]) -> Iterator[Leak]:
    """Yields the leaks in JavaScript's memory.

    V8 says who made a typed array, and how large they all are, but not how large each is.
    """
    outside = _rate(watch, watch.totals.get(ARRAY_BUFFERS, []))

    def likelihood(site: Site) -> tuple[bool, bool, bool, int]:
        is_own = not _is_bookkeeping(_leak(watch, site), objects)
        is_typed = site.shape.endswith(("Array", "ArrayBuffer")) and site.shape != "Array"
        return is_own, is_typed, site.shape == ANY_ARRAY, site.kept[-1]

    # Little of a typed array is on the heap, so its maker's samples are few, and rise unevenly.
    uneven = [s for s in watch.sites if s.type == HEAP and s not in steady and _mostly_rises(s)]
    makers = [*steady, *(site for site in uneven if any(likelihood(site)[1:3]))]
    holder = max(makers, key=likelihood, default=None)
    for site in makers:
        leak = _leak(watch, site)
        own = (leak.bytes_per_frame or 0) * _adds_to_total(watch, site)
        if rate := own + outside * (site is holder):
            yield replace(leak, bytes_per_frame=rate)
    if outside and not holder:
        yield Leak(type=HEAP, shape="ArrayBuffer", bytes_per_frame=outside)


def _mostly_rises(site: Site) -> bool:
    return bool((np.diff(site.kept[_FIRST:]) > 0).mean() > 0.5)


def _is_bookkeeping(heap: Leak, objects: list[Leak]) -> bool:
    """Whether it is only the records of the WebGPU objects that the same function leaks."""
    place = heap.source and (heap.source.file, heap.source.function)
    alike = (e for e in objects if (e.source and (e.source.file, e.source.function)) == place)
    count = sum(each.objects_per_frame or 0 for each in alike)
    return (heap.bytes_per_frame or 0) < _RECORD_BYTES * count


def _merged(leaks: Iterable[Leak]) -> list[Leak]:
    """Returns one leak for each cause: a leaked texture takes its views and bind groups along."""
    merged: list[Leak] = []
    for leak in sorted(
        leaks, key=lambda e: (-(e.bytes_per_frame or 0), -(e.objects_per_frame or 0))
    ):
        at = next((at for at, first in enumerate(merged) if _same_cause(first, leak)), None)
        if at is None:
            merged.append(leak)
        elif (first := merged[at]).type == leak.type:
            merged[at] = replace(
                first,
                bytes_per_frame=_sum(first.bytes_per_frame, leak.bytes_per_frame),
                objects_per_frame=_sum(first.objects_per_frame, leak.objects_per_frame),
            )
        elif leak.type not in first.along_with:
            merged[at] = replace(first, along_with=(*first.along_with, leak.type))
    return merged


def _same_cause(first: Leak, leak: Leak) -> bool:
    if first.source and first.source == leak.source:
        return first.type == leak.type or leak.type not in TYPES
    return bool(first.object) and first.object == leak.object and leak.type not in TYPES


def _sum(a: float | None, b: float | None) -> float | None:
    return None if a is None or b is None else a + b
