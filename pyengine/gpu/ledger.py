"""The running account of one device's memory, for a scene and for a page alike."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import astuple, dataclass, field, replace
from operator import attrgetter

from pyengine.capture.usage import MOST_HOLDINGS, OTHERS, UNLABELLED, Holding, Usage, family

CANVAS = "canvas"
TYPES = ("buffer", "texture", CANVAS, "query set")
#: With more labels than this that differ only in their numbers, they share one row.
_LARGEST_FAMILY = 16
_MOST_LINES = 16


@dataclass(slots=True, eq=False)
class _Row:
    name: str
    type: str
    count: int = 0
    bytes: int = 0
    peak_bytes: int = 0
    collected: int = 0
    collected_bytes: int = 0
    #: By line, how many of its sampled objects are alive in each frame that made some.
    lines: dict[str, Counter[int]] = field(default_factory=dict)
    last_line: str = ""
    #: By line, the latest whole stack that had it.
    stacks: dict[str, str] = field(default_factory=dict)
    #: The family that took this row over.
    heir: "_Row | None" = None

    @property
    def line(self) -> str:
        # A leak's objects come from many frames, and those of a loader from few.
        lasting = [line for line, frames in self.lines.items() if len(frames) > 1]
        return max(lasting, key=lambda each: len(self.lines[each]), default=self.last_line)

    def holding(self) -> Holding:
        live, freed = (self.count, self.bytes, self.peak_bytes), self.collected_bytes
        return Holding(self.name, self.type, *live, self.collected, freed, self.line)


@dataclass(slots=True)
class _Object:
    row: _Row
    size_bytes: int
    line: str
    frame: int
    stack: str = ""


class MemoryLedger:
    """Counts live GPU objects and their bytes, under at most `MOST_HOLDINGS` labels."""

    def __init__(self) -> None:
        self.upload_bytes = self.pipelines_created = self.bind_groups_created = 0
        self._resources_created = self._live_bytes = self._peak_bytes = self._frames = 0
        self._objects: dict[Hashable, _Object] = {}
        self._rows: dict[tuple[str, str], _Row] = {}
        self._families: defaultdict[tuple[str, str], list[_Row]] = defaultdict(list)
        self._changed: set[_Row] = set()
        self._holdings: dict[_Row, Holding] = {}
        self._last = Usage()
        self._last_figures = astuple(self._last)

    def __len__(self) -> int:
        return len(self._objects)

    def add(
        self, key: Hashable, kind: str, label: str, size_bytes: int, line: str = "", stack: str = ""
    ) -> None:
        """Counts a new object, in place of any with the same key.

        `line` is what made it, and `stack` is a page's whole stack there.
        """
        self.remove(key)
        self._resources_created += kind != CANVAS
        self._enter(key, _Object(self._row(label, kind), size_bytes, line, self._frames, stack))

    def remove(self, key: Hashable, *, collected: bool = False) -> None:
        """Stops counting an object. `collected` says that the garbage collector freed it."""
        if gone := self._leave(key):
            row = gone.row
            if collected and row.type != CANVAS:
                row.collected += 1
                row.collected_bytes += gone.size_bytes

    def rename(self, key: Hashable, label: str) -> None:
        """Moves a live object to the row of its new label."""
        if moved := self._leave(key):
            self._enter(key, replace(moved, row=self._row(label, moved.row.type)))

    def stacks(self) -> dict[tuple[str, str], str]:
        """Returns, by label and type, the stack of each row's line, if it is known."""
        return {key: s for key, row in self._rows.items() if (s := row.stacks.get(row.line))}

    def bytes_by_type(self) -> dict[str, int]:
        """Returns the live bytes of each type."""
        rows = self._rows.values()
        return {kind: sum(row.bytes for row in rows if row.type == kind) for kind in TYPES}

    def restart(self) -> None:
        """Resets the counts and the peaks, so that what has happened is in no frame."""
        self.upload_bytes = self.pipelines_created = self.bind_groups_created = 0
        self._resources_created, self._peak_bytes = 0, self._live_bytes
        for row in self._changed:
            row.peak_bytes = row.bytes

    def end_frame(self) -> Usage:
        """Returns the frame's usage, as the same object if nothing differs from the last."""
        holdings = self._last.holdings
        if self._changed:
            rows = sorted(self._changed, key=attrgetter("name", "type"))
            fresh = {row: row.holding() for row in rows}
            if any(self._holdings.get(row) != holding for row, holding in fresh.items()):
                self._holdings |= fresh
                holdings = tuple(self._holdings.values())
            self._changed = {row for row in rows if row.peak_bytes != row.bytes}
        made = self.pipelines_created, self.bind_groups_created, self._resources_created
        figures = (self.upload_bytes, *made, self._live_bytes, self._peak_bytes, holdings)
        if figures != self._last_figures:
            self._last, self._last_figures = Usage(*figures), figures
        self._frames += 1
        self.restart()
        return self._last

    def _enter(self, key: Hashable, new: _Object) -> None:
        self._objects[key] = new
        row = self._move(new, 1)
        if new.line and (new.line in row.lines or len(row.lines) < _MOST_LINES):
            row.lines.setdefault(new.line, Counter())[new.frame] += 1
            row.last_line = new.line
            row.stacks = {line: s for line, s in row.stacks.items() if line in row.lines}
            row.stacks[new.line] = new.stack

    def _leave(self, key: Hashable) -> _Object | None:
        if gone := self._objects.pop(key, None):
            lines = self._move(gone, -1).lines
            if gone.line in lines:
                frames = lines[gone.line]
                frames[gone.frame] -= 1
                if frames[gone.frame] <= 0:
                    del frames[gone.frame]
                if not frames:
                    del lines[gone.line]
        return gone

    def _move(self, moved: _Object, sign: int) -> _Row:
        row = moved.row = moved.row.heir or moved.row
        row.count += sign
        row.bytes += sign * moved.size_bytes
        row.peak_bytes = max(row.peak_bytes, row.bytes)
        self._live_bytes += sign * moved.size_bytes
        self._peak_bytes = max(self._peak_bytes, self._live_bytes)
        self._changed.add(row)
        return row

    def _row(self, label: str, kind: str) -> _Row:
        own = label or UNLABELLED, kind
        if row := self._rows.get(own):
            return row
        shared = family(own[0]), kind
        if row := self._rows.get(shared):
            return row
        if len(self._families.get(shared, ())) >= _LARGEST_FAMILY:
            return self._fold(shared)
        if len(self._rows) >= MOST_HOLDINGS:
            return self._rows.setdefault((OTHERS, kind), _Row(OTHERS, kind))
        row = self._rows[own] = _Row(*own)
        self._families[shared].append(row)
        return row

    def _fold(self, shared: tuple[str, str]) -> _Row:
        heir = self._rows[shared] = _Row(*shared)
        for row in self._families.pop(shared):
            del self._rows[row.name, row.type]
            self._changed.discard(row)
            self._holdings.pop(row, None)
            row.heir = heir
            heir.count += row.count
            heir.bytes += row.bytes
            heir.collected += row.collected
            heir.collected_bytes += row.collected_bytes
            heir.stacks |= row.stacks
            heir.last_line = row.last_line or heir.last_line
        return heir
