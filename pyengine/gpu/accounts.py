"""Enters what a scene makes and uploads in a `MemoryLedger`."""

import inspect
import itertools
import traceback
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

from pyengine.capture.usage import Usage
from pyengine.gpu.bridge import Js, after_each_call, before_destroy
from pyengine.gpu.flags import BufferUsage
from pyengine.gpu.ledger import CANVAS, MemoryLedger
from pyengine.gpu.resource import QUERY_BYTES, Resource
from pyengine.gpu.texture import Screen

_INSIDE = ("pyengine.gpu.", "pyengine.engine.")


class Accounts:
    """Counts one scene's buffers, textures, pipelines and uploads."""

    def __init__(self) -> None:
        self.ledger = MemoryLedger()
        #: The device enters buffers and textures, by their proxy's id. `destroy()` takes them out.
        self.alive: dict[int, Js] = {}
        self._keys = itertools.count()
        self._canvas: tuple[int, int, int, str] | None = None

    def created(self, method: str, members: Mapping[str, Any], made: Js, *, trace: bool) -> None:
        """Counts an object that the device has made. With `trace`, notes the scene's line."""
        ledger = self.ledger
        if "Pipeline" in method and "Layout" not in method:
            ledger.pipelines_created += 1
        elif method == "createBindGroup":
            ledger.bind_groups_created += 1
        elif described := _described(method, members):
            key, (kind, size_bytes) = next(self._keys), described
            ledger.add(
                key, kind, str(members.get("label") or ""), size_bytes, _caller() if trace else ""
            )
            if kind == "buffer" and members["usage"] & BufferUsage.MAP_WRITE:
                after_each_call(made, "getMappedRange", self._mapped_for_writing)
            elif members.get("mappedAtCreation"):
                ledger.upload_bytes += size_bytes
            before_destroy(made, partial(self._destroyed, key, id(made)))

    def _mapped_for_writing(self, mapped_range: Js) -> None:
        self.ledger.upload_bytes += mapped_range.byteLength

    def _destroyed(self, key: int, identity: int) -> None:
        self.ledger.remove(key)
        self.alive.pop(identity, None)

    def wrote_texels(self, texture: Js, size: Any) -> None:
        """Counts the bytes of a `writeTexture` of this size."""
        if all(sides := _sides(size)):
            self.ledger.upload_bytes += Resource("", 0, *sides, texture.format).size_bytes

    def end_frame(self, screen: Screen | None) -> Usage:
        """Returns the frame's usage. `screen` is None if the frame did not draw to it."""
        if screen and (shape := (screen.width, screen.height, 1, screen.format)) != self._canvas:
            self._canvas = shape
            self.ledger.add(CANVAS, CANVAS, CANVAS, Resource(CANVAS, 0, *shape).size_bytes)
        return self.ledger.end_frame()


def _described(method: str, members: Mapping[str, Any]) -> tuple[str, int] | None:
    """The type and the bytes. WebGPU has taken the descriptor, so it has what is required."""
    if method == "createBuffer":
        return "buffer", int(members["size"])
    if method == "createQuerySet":
        return "query set", int(members["count"]) * QUERY_BYTES
    if method != "createTexture":
        return None
    levels, samples = (int(members.get(key) or 1) for key in ("mipLevelCount", "sampleCount"))
    shape = (*_sides(members["size"]), str(members["format"]), min(levels, 32), samples)
    return "texture", Resource("", 0, *shape, members.get("dimension") or "2d").size_bytes


def _sides(size: Sequence[Any] | Mapping[str, Any]) -> tuple[int, int, int]:
    if isinstance(size, Mapping):
        size = [size.get(side) for side in ("width", "height", "depthOrArrayLayers")]
    width, height, layers = (1 if side is None else int(side) for side in (*size, 1, 1)[:3])
    return width, height, layers


def _caller() -> str:
    """The scene's line that made the call, and the line that called that one."""
    stack = traceback.walk_stack(inspect.currentframe())
    outside = itertools.dropwhile(lambda entry: _is_inside(entry[0]), stack)
    return ", from ".join(
        f"{PurePath(frame.f_code.co_filename).name}:{line}"
        for frame, line in itertools.islice(outside, 2)
        if not _is_inside(frame)
    )


def _is_inside(frame: Any) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(_INSIDE)
