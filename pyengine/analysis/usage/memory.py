"""GPU memory over a sequence of frames, and which of it leaks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import isclose

import numpy as np

from pyengine.analysis.costs import Floats
from pyengine.analysis.usage.leaks import Growth, growth_of
from pyengine.analysis.usage.piles import Leak, leaks_in, quiet_frames
from pyengine.analysis.usage.retention import ObjectSources, Retention
from pyengine.capture.location import CodeLocation
from pyengine.capture.model import RawFrame
from pyengine.capture.tracks import Track, tracks_of
from pyengine.capture.usage import UNLABELLED, Holding, Usage, family
from pyengine.capture.usage_rows import Holdings, changed_rows

#: It takes so many to look for a leak, and so many to tell one from loading.
_FEWEST_FRAMES, _FRAMES_FOR_A_LEAK = 8, 20
_FEWEST_RUNS, _RUNS_FOR_A_LEAK = 3, 5

Key = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Objects:
    """The GPU objects of one label and type, over a recording."""

    name: str
    type: str
    #: At the last frame.
    count: int
    bytes: int
    peak_bytes: int
    #: 0 unless it leaks. None if the recording is too short to tell.
    growth_bytes_per_frame: float | None
    collected: int
    collected_bytes: int
    made_at: str | None
    #: The user's own line that made them, after source maps.
    source: CodeLocation | None = None


class Memory:
    """GPU memory over the frames whose usage was recorded. See `page_memory` for a page's."""

    def __init__(
        self, numbers: list[int], usages: list[Usage], run_ends: list[int] | None = None
    ) -> None:
        """Memory swings within a run, so leaks are looked for only at the rows of `run_ends`."""
        self.numbers = np.array(numbers, np.float64)
        self.bytes_by_frame = np.array([usage.live_bytes for usage in usages], np.float64)
        self.live_bytes = usages[-1].live_bytes
        self.peak_bytes = max(usage.peak_bytes for usage in usages)
        self._rows = np.array(run_ends) if run_ends else np.arange(len(usages))
        # The warm-up counts here: what still grows after it has grown for that much longer.
        frames = max(len(usages), numbers[-1] + 1)
        self._long_enough = (
            len(run_ends) >= _RUNS_FOR_A_LEAK if run_ends else frames >= _FRAMES_FOR_A_LEAK
        )
        #: Too short even to look for a leak.
        self.too_short = len(self._rows) < (_FEWEST_RUNS if run_ends else _FEWEST_FRAMES)
        self._changes = _changes(usages)
        self._growths = {key: self._growth(key) for key in self._changes}
        self._objects = {key: self._objects_of(key) for key in self._changes}
        #: What the page kept after the frames. None if it was not watched.
        self.watch: Retention | None = None
        #: The leaks that were seen then. They have the user's lines, and are of any type.
        self.watched_leaks: list[Leak] = []

    def take_tracks(self, tracks: Sequence[Track]) -> None:
        """Takes in what was found out after the frames: the user's lines, and further leaks."""
        self.watch = next(iter(tracks_of(tracks, Retention)), None)
        self.watched_leaks = leaks_in(self.watch) if self.watch else []
        rows = (row for track in tracks_of(tracks, ObjectSources) for row in track.rows)
        sources = {(name, kind): source for name, kind, source in rows}
        for key, each in self._objects.items():
            leak = self.watched(each) if self._growths.get(key, Growth()).most else None
            # A source may have folded the row into its family since the last frame.
            source = sources.get(key) or sources.get((family(each.name), each.type))
            self._objects[key] = replace(each, source=(leak and leak.source) or source)

    def watched(self, objects: Objects) -> Leak | None:
        """Returns the watched leak that has these objects' label and type, if there is one."""
        key = family(objects.name), objects.type
        leaks = self.watched_leaks
        return next((e for e in leaks if (family(e.name or UNLABELLED), e.type) == key), None)

    def has_settled(self, objects: Objects) -> bool:
        """Returns whether the watch shows that their growth was loading, or garbage."""
        if len(self._rows) < len(self.numbers):
            return False  # Memory swings within a run, and a look falls anywhere in one.
        # A leak rises at least four times in a recording.
        longest_wait = (self.numbers[-1] - self.numbers[0]) / 4
        return bool(self.watch and quiet_frames(self.watch, objects.type) > longest_wait)

    @property
    def all_leaks(self) -> list[Leak]:
        """The leaks that were watched, after those that only the frames show."""
        types = {leak.type for leak in self.watched_leaks}
        others = [
            self._leak_of(each)
            for each in self.leaks
            if each.type not in types and not self.has_settled(each)
        ]
        # The frames give a rate to the byte, and the watch only to within a frame or two.
        exact = {id(self.watched(each)): each.growth_bytes_per_frame or 0 for each in self.leaks}
        return others + [
            replace(leak, bytes_per_frame=rate)
            if (rate := exact.get(id(leak)))
            and isclose(rate, leak.bytes_per_frame or 0, rel_tol=0.1)
            else leak
            for leak in self.watched_leaks
        ]

    def _leak_of(self, objects: Objects) -> Leak:
        """Returns the leak of these objects, with the line that made them.

        Even a short watch knows whose they are, where frames know only the line that renders.
        """
        key = family(objects.name), objects.type
        sites = self.watch.sites if self.watch else []
        alike = (e for e in sites if e.source and (family(e.name or UNLABELLED), e.type) == key)
        # An engine is followed only from the third look, so the latest growth has the best line.
        site = max(alike, key=lambda e: e.kept[-1] - e.kept[len(e.kept) // 2], default=None)
        return Leak(
            type=objects.type,
            name="" if objects.name == UNLABELLED else objects.name,
            shape=site.shape if site else "",
            object=(site.object or None) if site else None,
            source=site.source if site else objects.source,
            bytes_per_frame=objects.growth_bytes_per_frame,
        )

    def include(self, other: "Memory") -> None:
        """Take in the peak and the leaks of another part of the recording, as before a reload."""
        self.peak_bytes = max(self.peak_bytes, other.peak_bytes)
        for leak in other.leaks:
            key = leak.name, leak.type
            if not self._growths.get(key, Growth()).least:
                own = self._objects.get(key) or replace(leak, count=0, bytes=0)
                self._growths[key] = other._growths[key]
                self._objects[key] = replace(
                    own,
                    peak_bytes=max(own.peak_bytes, leak.peak_bytes),
                    growth_bytes_per_frame=leak.growth_bytes_per_frame,
                    made_at=leak.made_at,
                )

    @property
    def objects(self) -> list[Objects]:
        """The objects by label and type: leaks first, and then the largest."""
        return sorted(
            (each for each in self._objects.values() if each.peak_bytes or each.collected),
            key=lambda each: (-(each.growth_bytes_per_frame or 0), -each.bytes, -each.peak_bytes),
        )

    @property
    def leaks(self) -> list[Objects]:
        """The objects whose memory keeps growing, fastest first."""
        return [each for each in self.objects if each.growth_bytes_per_frame]

    @property
    def still_growing(self) -> list[Objects]:
        """The objects that may leak, or may be loading that outlasts the recording."""
        unclear = {key for key, growth in self._growths.items() if growth.most > growth.least}
        return [each for each in self.objects if (each.name, each.type) in unclear]

    @property
    def growth(self) -> Growth | None:
        """The growth of all labels together. None if the recording is too short to look."""
        growths = self._growths.values()
        total = Growth(sum(each.least for each in growths), sum(each.most for each in growths))
        return None if self.too_short and not total.least else total

    @property
    def growth_bytes_per_frame(self) -> float | None:
        """The sum of the leaks. None if there is none, but the recording cannot rule one out."""
        growth = self.growth
        return growth.least if growth and (growth.least or not growth.most) else None

    @property
    def collected(self) -> int:
        """How many objects the garbage collector freed, because they were not destroyed."""
        return sum(each.collected for each in self._objects.values())

    @property
    def collected_bytes(self) -> int:
        """The bytes of the objects that the garbage collector freed."""
        return sum(each.collected_bytes for each in self._objects.values())

    @property
    def by_type(self) -> dict[str, int]:
        """The live bytes of each type of object, largest first."""
        sums: defaultdict[str, int] = defaultdict(int)
        for each in self.objects:
            sums[each.type] += each.bytes
        return dict(sorted(sums.items(), key=lambda item: -item[1]))

    def series(self, name: str, kind: str) -> Floats:
        """The live bytes of one label and type, at each frame."""
        changes = self._changes.get((name, kind), {})
        lengths = np.diff([0, *changes, len(self.numbers)])
        return np.repeat(np.array([0, *(h.bytes for h in changes.values())], np.float64), lengths)

    def _growth(self, key: Key) -> Growth:
        if self.too_short or len(self._changes[key]) < 2:
            return Growth()
        numbers, live = self.numbers[self._rows], self.series(*key)[self._rows]
        return growth_of(numbers, live, long_enough=self._long_enough)

    def _objects_of(self, key: Key) -> Objects:
        states = list(self._changes[key].values())
        last = states[-1]
        least, most = self._growths[key]
        growth = None if self.too_short or most > least else least
        peak = max(state.peak_bytes for state in states)
        made_at = next((state.made_at for state in reversed(states) if state.made_at), None)
        collected = last.collected, last.collected_bytes
        return Objects(*key, last.count, last.bytes, peak, growth, *collected, made_at)


def memory_of(frames: Iterable[RawFrame]) -> Memory | None:
    """Returns the memory over these frames, or None if it was not recorded."""
    known = [(frame.number, frame.usage) for frame in frames if frame.usage]
    return Memory([n for n, _ in known], [usage for _, usage in known]) if known else None


def _changes(usages: list[Usage]) -> dict[Key, dict[int, Holding]]:
    """Returns, for each label and type, what it held from each frame at which that changed."""
    # A source folds a series of numbered labels only once it has seen many of them.
    last = {(holding.name, holding.type) for holding in usages[-1].holdings}
    keys: dict[Key, Key] = {}

    def key_of(holding: Holding) -> Key:
        own = holding.name, holding.type
        if own not in keys:
            folded = family(holding.name), holding.type
            keys[own] = folded if own not in last and folded in last else own
        return keys[own]

    changes: defaultdict[Key, dict[int, Holding]] = defaultdict(dict)
    members: defaultdict[Key, dict[int, Holding]] = defaultdict(dict)
    before: Holdings = ()
    for row, usage in enumerate(usages):
        changed = changed_rows(usage.holdings, before)
        touched = set()
        for at in (*(at for at, _ in changed), *range(len(usage.holdings), len(before))):
            if at < len(before):
                touched.add(key := key_of(before[at]))
                del members[key][at]
        for at, holding in changed:
            touched.add(key := key_of(holding))
            members[key][at] = holding
        for key in sorted(touched):
            changes[key][row] = _together(key, list(members[key].values()))
        before = usage.holdings
    return dict(changes)


def _together(key: Key, parts: list[Holding]) -> Holding:
    if len(parts) == 1:
        return parts[0]
    fields = ("count", "bytes", "peak_bytes", "collected", "collected_bytes")
    count, live, peak, collected, freed = (sum(getattr(p, name) for p in parts) for name in fields)
    made_at = max(parts, key=lambda part: (bool(part.made_at), part.count)).made_at if parts else ""
    return Holding(*key, count, live, peak, collected, freed, made_at)
