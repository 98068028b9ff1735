"""Counts the room that kept frames take, and makes equal layouts share one tuple."""

from collections import Counter

from pyengine.capture.block import Layout
from pyengine.capture.model import Mark, PassInfo, RawFrame
from pyengine.capture.usage_rows import Holdings, changed_rows

# Upper bounds on the bytes of JSON, so that whatever a recorder keeps can also be saved.
_FRAME_BYTES = 416
_SUBMIT_BYTES = 64
_OPTIONAL_FIELD_BYTES = 40
_STAMP_PAIR_BYTES = 44
_RECORD_BYTES = 200
_PASS_BYTES = 340
_INDEX_BYTES = 8
_UNTIMED_BYTES = 28
_USAGE_BYTES = 180
_HOLDING_BYTES = 240


def _text_bytes(*texts: str) -> int:
    text = "".join(texts)
    plain = text.isascii() and text.isprintable()
    return 3 * len(texts) + len(text) * (2 if plain else 12)


class Ledger:
    """Estimates the size of a recorder's capture, as its histories keep and drop frames."""

    def __init__(self) -> None:
        self._size_bytes = 0
        self._layouts: dict[Layout, Layout] = {}
        # By identity: hashing a layout for every frame would cost more than checking the frame.
        self._uses: Counter[int] = Counter()
        self._passes: Counter[PassInfo] = Counter()
        # A file holds a row of memory only where it differs from that of the frame before.
        self._last_holdings: Holdings = ()
        #: By the id of a frame, what its rows took each time that it was held.
        self._charged: dict[int, list[int]] = {}

    def shared(self, layout: Layout) -> Layout:
        """Returns the kept tuple that equals this layout, or the layout itself if none does."""
        return layout if id(layout) in self._uses else self._layouts.get(layout, layout)

    def size_with(self, frame: RawFrame) -> int:
        """The bytes that all kept frames would take, with this one."""
        return self._size_bytes + self._cost(frame) + self._holdings_bytes(frame)

    def hold(self, frame: RawFrame) -> None:
        """Counts the room of a frame that is now kept."""
        self._size_bytes += self._cost(frame)
        layout = self.shared(frame.passes)
        if id(layout) not in self._uses:
            self._layouts[layout] = layout
            self._passes.update(layout)
        self._uses[id(layout)] += 1
        if frame.usage and (size := self._holdings_bytes(frame)):
            self._size_bytes += size
            self._charged.setdefault(id(frame), []).append(size)
            self._last_holdings = frame.usage.holdings

    def release(self, frame: RawFrame) -> None:
        """Stops counting a frame that `hold` counted."""
        layout = self.shared(frame.passes)
        self._uses[id(layout)] -= 1
        if not self._uses[id(layout)]:
            del self._layouts[layout], self._uses[id(layout)]
            for info in layout:
                self._passes[info] -= 1
                if not self._passes[info]:
                    del self._passes[info]
        self._size_bytes -= self._cost(frame)
        if charges := self._charged.get(id(frame)):
            self._size_bytes -= charges.pop()
            if not charges:
                del self._charged[id(frame)]

    def _holdings_bytes(self, frame: RawFrame) -> int:
        changed = changed_rows(frame.usage.holdings, self._last_holdings) if frame.usage else ()
        return sum(_HOLDING_BYTES + _text_bytes(h.name, h.type, h.made_at) for _, h in changed)

    def size_with_mark(self, mark: Mark) -> int:
        """Returns the bytes that all that is kept would take, with this mark."""
        return self._size_bytes + _RECORD_BYTES + _text_bytes(mark.name)

    def hold_mark(self, mark: Mark) -> None:
        """Counts the room of a mark that is now kept."""
        self._size_bytes = self.size_with_mark(mark)

    def release_mark(self, mark: Mark) -> None:
        """Stops counting a mark that `hold_mark` counted."""
        self._size_bytes -= self.size_with_mark(mark) - self._size_bytes

    def _cost(self, frame: RawFrame) -> int:
        size = _frame_bytes(frame)
        if id(self.shared(frame.passes)) not in self._uses:
            size += _INDEX_BYTES * len(frame.passes)
            size += sum(_pass_bytes(info) for info in set(frame.passes) if info not in self._passes)
        return size


def _frame_bytes(frame: RawFrame) -> int:
    size = _FRAME_BYTES + _STAMP_PAIR_BYTES * len(frame.passes)
    size += _UNTIMED_BYTES * len(frame.untimed or ()) + _SUBMIT_BYTES * bool(frame.submit)
    size += _USAGE_BYTES if frame.usage else 0
    extras = (frame.cpu_idle_ms, frame.cpu_wait_ms, frame.overdue_ms, frame.recorded_for_replay)
    size += _OPTIONAL_FIELD_BYTES * sum(map(bool, extras))
    return size + sum(_RECORD_BYTES + _text_bytes(event.name) for event in frame.cpu_events)


def _pass_bytes(info: PassInfo) -> int:
    size = _PASS_BYTES + _text_bytes(info.name, *info.regions)
    for target in info.attachments:
        size += _RECORD_BYTES + _text_bytes(target.format, target.load, target.store, target.label)
    return size
