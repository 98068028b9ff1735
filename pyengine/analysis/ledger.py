"""Counts the room that kept frames take, and makes equal layouts share one tuple."""

from collections import Counter
from dataclasses import dataclass

from pyengine.capture.block import Layout
from pyengine.capture.model import PassInfo, RawFrame

# Upper bounds on the bytes of JSON, so that whatever a recorder keeps can also be saved.
_FRAME_BYTES = 340
_STAMP_PAIR_BYTES = 44
_RECORD_BYTES = 200
_INDEX_BYTES = 8
_UNTIMED_BYTES = 28


def text_bytes(*texts: str) -> int:
    text = "".join(texts)
    plain = text.isascii() and text.isprintable()
    return 3 * len(texts) + len(text) * (2 if plain else 12)


@dataclass(slots=True)
class _Held:
    layout: Layout
    frames: int = 0


class Ledger:
    def __init__(self) -> None:
        self.size_bytes = 0
        self._layouts: dict[Layout, _Held] = {}
        # Hashing a layout for every frame would cost more than checking the frame.
        self._by_identity: dict[int, _Held] = {}
        self._passes: Counter[PassInfo] = Counter()

    def shared(self, layout: Layout) -> Layout:
        held = self._by_identity.get(id(layout)) or self._layouts.get(layout)
        return held.layout if held else layout

    def hold(self, frame: RawFrame) -> None:
        held = self._by_identity.get(id(frame.passes))
        if held is None:
            held = self._layouts.setdefault(frame.passes, _Held(frame.passes))
        if not held.frames:
            self._by_identity[id(held.layout)] = held
            self.size_bytes += _INDEX_BYTES * len(held.layout)
            for info in held.layout:
                uses = self._passes[info] = self._passes[info] + 1
                if uses == 1:
                    self.size_bytes += _pass_bytes(info)
        held.frames += 1
        self.size_bytes += _frame_bytes(frame)

    def release(self, frame: RawFrame) -> None:
        held = self._by_identity.get(id(frame.passes)) or self._layouts[frame.passes]
        held.frames -= 1
        self.size_bytes -= _frame_bytes(frame)
        if held.frames:
            return
        del self._layouts[held.layout], self._by_identity[id(held.layout)]
        self.size_bytes -= _INDEX_BYTES * len(held.layout)
        for info in held.layout:
            uses = self._passes[info] = self._passes[info] - 1
            if not uses:
                del self._passes[info]
                self.size_bytes -= _pass_bytes(info)


def _frame_bytes(frame: RawFrame) -> int:
    size = _FRAME_BYTES + _STAMP_PAIR_BYTES * len(frame.passes)
    size += _UNTIMED_BYTES * len(frame.untimed or ())
    return size + sum(_RECORD_BYTES + text_bytes(event.name) for event in frame.cpu_events)


def _pass_bytes(info: PassInfo) -> int:
    size = _RECORD_BYTES + text_bytes(info.name, *info.regions)
    for target in info.attachments:
        size += _RECORD_BYTES + text_bytes(target.format, target.load, target.store, target.label)
    return size
