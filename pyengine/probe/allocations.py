"""Turns a probe's log of what is made and freed into each frame's `Usage`."""

import functools
import re
from typing import Any

from pyengine.capture.codec import DecodeError
from pyengine.capture.model import RawFrame
from pyengine.capture.usage import Usage
from pyengine.gpu.resource import Resource
from pyengine.gpu.tally import TYPES, Tally

_MOST_OBJECTS = 2_000_000
_MOST_FRAMES_WAITING = 20_000
_MOST_LEVELS = 32
_LONGEST_NAME = 256
# No device makes an object this large. It keeps every sum within what a capture holds.
_LARGEST_BYTES = 2**40
_PLACE = re.compile(r"([^\s(@]*):(\d+):\d+\)?$")


class Allocations:
    """Of one stream."""

    def __init__(self) -> None:
        self._tally = Tally()
        self._waiting: dict[int, Usage] = {}
        self._overrun = False

    def take(self, events: list[Any]) -> None:
        for event in () if self._overrun else events:
            self._apply(event)
        if len(self._tally) > _MOST_OBJECTS:
            self._tally, self._overrun = Tally(), True
            raise DecodeError(f"it holds over {_MOST_OBJECTS:,} objects, so memory is not counted")

    def attach(self, frames: list[RawFrame]) -> None:
        for frame in frames:
            frame.usage = self._waiting.pop(frame.number, None)

    def _apply(self, event: Any) -> None:
        tally = self._tally
        match event:
            case ["made", int(key), str(kind), str(label), str(stack), *shape] if kind in TYPES:
                tally.add(key, kind, _text(label), _size(shape), made_at(stack[:4000]))
            case ["destroyed" | "collected" as how, int(key)]:
                tally.remove(key, collected=how == "collected")
            case ["label", int(key), str(label)]:
                tally.rename(key, _text(label))
            case ["texels", *shape]:
                # An empty copy is valid, and a level is never empty.
                tally.upload_bytes += _size([*shape, 1, 1, "2d"]) if all(shape) else 0
            case ["restart"]:
                tally.restart()
            case ["frame", int(number), int(uploaded), int(pipelines), int(groups)] if all(
                0 <= count < 2**53 for count in (uploaded, pipelines, groups)
            ):
                tally.upload_bytes += uploaded
                tally.pipelines_created, tally.bind_groups_created = pipelines, groups
                self._waiting[number] = tally.end_frame()
                if len(self._waiting) > _MOST_FRAMES_WAITING:
                    del self._waiting[next(iter(self._waiting))]
            case _:
                raise DecodeError("its log of GPU objects has an entry of no known form")


def _text(label: str) -> str:
    return label[:_LONGEST_NAME].encode(errors="replace").decode()


def _size(shape: list[Any]) -> int:
    """0 for what can only be an invalid object, which takes no memory."""
    match shape:
        case [int(size)]:
            pass
        case [int(width), int(height), int(layers), str(name), int(levels), int(samples), str(dim)]:
            if levels > _MOST_LEVELS or min(width, height, layers) < 1:
                return 0
            size = Resource("", 0, width, height, layers, name, levels, samples, dim).size_bytes
        case _:
            raise DecodeError("its log of GPU objects has a size of no known form")
    return size if 0 <= size <= _LARGEST_BYTES else 0


@functools.lru_cache(maxsize=256)
def made_at(stack: str) -> str:
    """The line, its caller, and the first caller in another file: an engine's lines say little."""
    places = []
    for line in stack.splitlines():
        # Whatever has no address is the probe's own, or the browser's.
        if (found := _PLACE.search(line[-500:])) and "/" in found[1]:
            address = re.split("[?#]", found[1])[0]
            places.append((address, found[2]))
    other = next((place for place in places if place[0] != places[0][0]), None)
    shown = dict.fromkeys(filter(None, (*places[:2], other)))
    named = (f"{address.rpartition('/')[2] or 'index.html'}:{line}" for address, line in shown)
    return _text(", from ".join(named))
