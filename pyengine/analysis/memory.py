"""GPU memory over a run of frames, and which of it leaks. docs/memory.md gives the rule."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pyengine.analysis.costs import Floats
from pyengine.capture.model import RawFrame
from pyengine.capture.usage import Holding, Usage, family
from pyengine.capture.usage_rows import Holdings, changed_rows

#: With fewer, growth cannot be told from loading.
FEWEST_FRAMES = 8
_FEWEST_RISES = 4

Key = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Objects:
    """Those of one label and type."""

    name: str
    type: str
    #: At the last frame.
    count: int
    bytes: int
    peak_bytes: int
    #: 0 unless it leaks. None if there are too few frames to tell.
    growth_bytes_per_frame: float | None
    collected: int
    collected_bytes: int
    made_at: str | None


class Memory:
    """Of the frames whose usage was recorded. Make one with `memory_of`."""

    def __init__(self, numbers: list[int], usages: list[Usage]) -> None:
        self.numbers = np.array(numbers, np.float64)
        self.bytes_by_frame = np.array([usage.live_bytes for usage in usages], np.float64)
        self.live_bytes = usages[-1].live_bytes
        self.peak_bytes = max(usage.peak_bytes for usage in usages)
        self._changes = _changes(usages)
        #: Leaks first, and then the largest.
        self.objects = sorted(
            (
                each
                for each in map(self._objects, self._changes)
                if each.peak_bytes or each.collected
            ),
            key=lambda each: (-(each.growth_bytes_per_frame or 0), -each.bytes, -each.peak_bytes),
        )
        self.leaks = [each for each in self.objects if each.growth_bytes_per_frame]
        growth = sum(each.growth_bytes_per_frame or 0 for each in self.leaks)
        self.growth_bytes_per_frame = growth if len(usages) >= FEWEST_FRAMES else None
        self.collected = sum(each.collected for each in self.objects)
        self.collected_bytes = sum(each.collected_bytes for each in self.objects)

    @property
    def by_type(self) -> dict[str, int]:
        """Live bytes, largest first."""
        sums: defaultdict[str, int] = defaultdict(int)
        for each in self.objects:
            sums[each.type] += each.bytes
        return dict(sorted(sums.items(), key=lambda item: -item[1]))

    def series(self, name: str, kind: str) -> Floats:
        """The live bytes of one label and type, at each frame."""
        changes = self._changes[name, kind]
        lengths = np.diff([0, *changes, len(self.numbers)])
        return np.repeat(np.array([0, *(h.bytes for h in changes.values())], np.float64), lengths)

    def _objects(self, key: Key) -> Objects:
        states = list(self._changes[key].values())
        last = states[-1]
        growth = None
        if len(self.numbers) >= FEWEST_FRAMES:
            rises = len(states) >= _FEWEST_RISES
            growth = _steady_growth(self.numbers, self.series(*key)) if rises else 0
        peak = max(state.peak_bytes for state in states)
        made_at = next((state.made_at for state in reversed(states) if state.made_at), None)
        collected = last.collected, last.collected_bytes
        return Objects(*key, last.count, last.bytes, peak, growth, *collected, made_at)


def memory_of(frames: Iterable[RawFrame]) -> Memory | None:
    """None if it was not recorded."""
    known = [(frame.number, frame.usage) for frame in frames if frame.usage]
    return Memory([n for n, _ in known], [usage for _, usage in known]) if known else None


def _changes(usages: list[Usage]) -> dict[Key, dict[int, Holding]]:
    """For each label and type, what it held from each frame on at which that changed."""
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
    return Holding(*key, count, live, peak, collected, freed)


def _steady_growth(numbers: Floats, live: Floats) -> float:
    """Bytes a frame, if what is never given back grows through the later half and to the end."""
    kept = np.minimum.accumulate(live[::-1])[::-1]
    rises = np.flatnonzero(np.diff(kept) > 0) + 1
    middle = len(live) // 2
    late = rises[rises >= middle]
    if len(late) < 2:
        return 0
    # Loading ends, and is followed by a wait much longer than any between two rises of a leak.
    pauses = np.diff([*rises, len(live) - 1]) > 2 * np.diff(late).max()
    streak = rises[np.flatnonzero(pauses).max(initial=-1) + 1 :]
    # A cache that is emptied now and then has been this full before.
    if len(streak) < _FEWEST_RISES or streak[0] > middle or live[-1] <= live[: streak[0]].max():
        return 0
    # What came after the last fall may yet be given back.
    settled = late[late <= np.flatnonzero(np.diff(live) < 0).max(initial=-1) + 1]
    first, last = (settled if len(settled) > 1 else late)[[0, -1]]
    if numbers[last] <= numbers[first]:
        return 0
    rate = float((kept[last] - kept[first]) / (numbers[last] - numbers[first]))
    return int(rate) if rate.is_integer() else rate
