"""Turns the probes' logs of what is made and freed into each frame's `Usage`.

A frame's counts are those of its own device. Its memory is that of every device of the page that
is alive then, so one that seldom or never submits is included, and one that is gone is not.
"""

import functools
import re
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from pyengine.capture.codec import DecodeError
from pyengine.capture.model import RawFrame
from pyengine.capture.stack import parse_stack
from pyengine.capture.usage import Holding, Usage
from pyengine.gpu.ledger import CANVAS, TYPES, MemoryLedger
from pyengine.gpu.refusals import Limits, refuses
from pyengine.gpu.resource import Resource

_MOST_OBJECTS = 2_000_000
_MOST_FRAMES_WAITING = 20_000
_MOST_LEVELS = 32
_LONGEST_NAME = 256
_LONGEST_STACK = 8000
# No device makes an object this large. It keeps every sum within what a capture holds.
_LARGEST_BYTES = 2**40


class PageMemory:
    """The memory ledger that all the devices of one tab share."""

    def __init__(self) -> None:
        self.ledger = MemoryLedger()
        #: Those that are alive.
        self.devices: set[Allocations] = set()
        #: After too many objects no log is read, until every device that there was is gone.
        self.overrun = False


class Allocations:
    """Reads one device's log of GPU objects into the page's ledger."""

    def __init__(self, page: PageMemory | None = None, limits: Sequence[int] = ()) -> None:
        self._page = page or PageMemory()
        self._page.overrun &= bool(self._page.devices)
        self._page.devices.add(self)
        self._limits = Limits(*limits[: len(fields(Limits))])
        self._objects: set[int] = set()
        #: How many the log has told of.
        self.frames = 0
        self._waiting: dict[int, Usage] = {}
        self._last = Usage()
        self._begin_frame()

    def take(self, events: list[Any]) -> None:
        """Applies the log's next events. Raises `DecodeError` for one of no known form."""
        page = self._page
        for event in events:
            if event == ["closed"]:
                self.close()
            elif self in page.devices and not page.overrun:
                self._apply(event)
        if len(page.ledger) > _MOST_OBJECTS:
            page.ledger, page.overrun = MemoryLedger(), True
            raise DecodeError(f"it holds over {_MOST_OBJECTS:,} objects, so memory is not counted")

    def attach(self, frames: list[RawFrame]) -> None:
        """Gives each frame the usage that was logged for it, or None."""
        for frame in frames:
            frame.usage = self._waiting.pop(frame.number, None)

    def close(self) -> None:
        """Takes the objects of a device that is gone out of the page's memory."""
        self._page.devices.discard(self)
        while self._objects:
            self._page.ledger.remove((self, self._objects.pop()))

    def _apply(self, event: Any) -> None:
        ledger = self._page.ledger
        match event:
            case ["made", int(key), str(kind), str(label), str(stack), *shape] if kind in TYPES:
                resource, has_usage = _resource(shape)
                if not (has_usage and refuses(kind, resource, self._limits)):
                    stack, size = stack[:_LONGEST_STACK], _size(resource)
                    ledger.add((self, key), kind, _text(label), size, made_at(stack), stack)
                    self._objects.add(key)
                    self._resources_created += kind != CANVAS
            case ["destroyed" | "collected" as how, int(key)]:
                ledger.remove((self, key), collected=how == "collected")
                self._objects.discard(key)
            case ["label", int(key), str(label)]:
                ledger.rename((self, key), _text(label))
            case ["texels", *shape]:
                self._texel_bytes += _size(_resource([*shape, 1, 1, "2d"])[0])
            case ["restart"]:
                self._read_memory()
                self._begin_frame()
            case ["frame", int(number), int(uploaded), int(pipelines), int(groups)] if all(
                0 <= count < 2**53 for count in (uploaded, pipelines, groups)
            ):
                self.frames += 1
                self._waiting[number] = self._end_frame(uploaded, pipelines, groups)
                if len(self._waiting) > _MOST_FRAMES_WAITING:
                    del self._waiting[next(iter(self._waiting))]
            case _:
                raise DecodeError("its log of GPU objects has an entry of no known form")

    def _begin_frame(self) -> None:
        self._texel_bytes = self._resources_created = self._peak_bytes = 0
        self._row_peaks: dict[tuple[str, str], int] = {}

    def _end_frame(self, uploaded: int, pipelines: int, groups: int) -> Usage:
        """Returns the frame's usage, which is the same object as last time if nothing differs."""
        memory = self._read_memory()
        made = pipelines, groups, self._resources_created
        peak_bytes = max(memory.peak_bytes, self._peak_bytes)
        holdings = self._with_row_peaks(memory.holdings)
        usage = Usage(uploaded + self._texel_bytes, *made, memory.live_bytes, peak_bytes, holdings)
        self._begin_frame()
        if usage != self._last:
            self._last = usage
        return self._last

    def _read_memory(self) -> Usage:
        """Returns the page's memory at the end of a frame.

        That resets the ledger's peaks, so each other device keeps them for its own frame.
        """
        memory = self._page.ledger.end_frame()
        if others := self._page.devices - {self}:
            spikes = [row for row in memory.holdings if row.peak_bytes > row.bytes]
            for other in others:
                other._peak_bytes = max(other._peak_bytes, memory.peak_bytes)
                for row in spikes:
                    key = row.name, row.type
                    other._row_peaks[key] = max(other._row_peaks.get(key, 0), row.peak_bytes)
        return memory

    def _with_row_peaks(self, holdings: tuple[Holding, ...]) -> tuple[Holding, ...]:
        if not self._row_peaks:
            return holdings
        peaks = (self._row_peaks.get((row.name, row.type), 0) for row in holdings)
        return tuple(
            replace(row, peak_bytes=peak) if peak > row.peak_bytes else row
            for row, peak in zip(holdings, peaks, strict=True)
        )


def shape_and_size(shape: list[Any]) -> tuple[str, int]:
    """Returns an object's shape in words, as in "256x256 rgba8unorm", and its bytes."""
    resource = _resource(shape)[0]
    if len(shape) < 3:
        return f"{resource.width:,}-byte", _size(resource)
    layers = f"x{resource.layers}" * (resource.layers > 1)
    return _text(f"{resource.width}x{resource.height}{layers} {resource.format}"), _size(resource)


def _text(label: str) -> str:
    return label[:_LONGEST_NAME].encode(errors="replace").decode()


def _resource(shape: list[Any]) -> tuple[Resource, bool]:
    """Returns the resource of a logged shape, and whether it has its usage.

    The files of an older script leave the usage out.
    """
    match shape:
        case [int(size)]:
            return Resource("", 0, size), False
        case [int(size), int(usage)]:
            return Resource("", usage, size), True
        case [int(), int(), int(), str(), int(), int(), str()]:
            return Resource("", 0, *shape), False
        case [int(), int(), int(), str(), int(), int(), str(), int(usage)]:
            return Resource("", usage, *shape[:-1]), True
    raise DecodeError("its log of GPU objects has a size of no known form")


def _size(resource: Resource) -> int:
    """Returns a resource's bytes: 0 for an empty copy, or what can only be an invalid object."""
    if resource.levels > _MOST_LEVELS or min(resource.width, resource.height, resource.layers) < 1:
        return 0
    size = resource.size_bytes
    return size if 0 <= size <= _LARGEST_BYTES else 0


@functools.lru_cache(maxsize=256)
def made_at(stack: str) -> str:
    """Returns a stack's first two lines and its first in another file, as `file:line`."""
    # Whatever has no address is the probe's own, or the browser's.
    frames = (frame for frame in parse_stack(stack) if "/" in frame.url)
    places = [(re.split("[?#]", frame.url)[0], frame.line) for frame in frames]
    other = next((place for place in places if place[0] != places[0][0]), None)
    shown = dict.fromkeys(filter(None, (*places[:2], other)))
    named = (f"{address.rpartition('/')[2] or 'index.html'}:{line}" for address, line in shown)
    return _text(", from ".join(named))
