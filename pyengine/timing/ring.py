"""Three query regions and three mappable buffers, so that no frame waits for a readback."""

import asyncio
import functools
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pyengine.capture.model import LostReason
from pyengine.gpu import bridge
from pyengine.gpu.bridge import Js, to_js
from pyengine.gpu.errors import raising_gpu_errors
from pyengine.gpu.flags import BufferUsage, MapMode
from pyengine.gpu.resource import QUERY_BYTES as QUERY_BYTES
from pyengine.timing import prepared
from pyengine.timing.config import MAX_QUERIES, TimingError
from pyengine.timing.marker import Marker

DEPTH = 3
_RESOLVE_ALIGNMENT = 256
_SUBMIT_GRACE_S = 1.0
# Every region with every buffer, for frames of several lengths.
_READBACKS_PREPARED = 8 * DEPTH**2

#: Called exactly once for each copy: with its timestamps, or with why there are none.
Settle = Callable[[Sequence[int] | LostReason], None]


@dataclass(frozen=True, slots=True, eq=False)
class QueryRegion:
    """The queries that one frame writes, and their place in the resolve buffer."""

    #: More than one only for a frame of more queries than a set can hold.
    query_sets: Sequence[Js]
    first_query: int
    resolve_offset: int

    @property
    def query_set(self) -> Js:
        """The set that holds the region's first query."""
        return self.query_sets[0]

    def place(self, query: int) -> tuple[Js, int]:
        """The set and the index there of this region's query number `query`."""
        which, index = divmod(self.first_query + query, MAX_QUERIES)
        return self.query_sets[which], index

    def pass_writes(self, query: int) -> dict[str, Any]:
        """Returns `timestampWrites` for the even query number `query` and the one after it."""
        query_set, index = self.place(query)
        return {
            "querySet": query_set,
            "beginningOfPassWriteIndex": index,
            "endOfPassWriteIndex": index + 1,
        }


@dataclass(slots=True, eq=False)
class Readback:
    """A mappable buffer. It is free, or holds a copy (`size`), or is also being mapped."""

    buffer: Js
    size: int = 0
    settle: Settle | None = None
    mapping: asyncio.Future[Any] | None = None
    #: Instead of `mapping`, after `Ring.read_back`: the JavaScript bytes that are being filled.
    filling: Js = None

    def finish(self, outcome: Sequence[int] | LostReason) -> None:
        """Hands over the copy's timestamps, or why there are none, at most once."""
        settle, self.settle = self.settle, None
        if settle:
            settle(outcome)


class Ring:
    """The query regions and mappable buffers that frames take turns with."""

    def __init__(self, device: Js) -> None:
        self.regions: list[QueryRegion] = []
        self.readbacks: list[Readback] = []
        #: When the latest map was found to be done.
        self.read_at_ms = 0.0
        self._device = device
        self._objects: list[Js] = []
        self._turn = 0
        self._prepared = functools.lru_cache(_READBACKS_PREPARED)(self._prepare_readback)
        self._callbacks: dict[Readback, Js] = {}

    @classmethod
    async def create(cls, device: Js, queries_per_frame: int) -> "Ring":
        """Returns a ring with its GPU objects. Raises `TimingError` if WebGPU refuses them."""
        ring = cls(device)
        try:
            async with raising_gpu_errors(device):
                ring._allocate(queries_per_frame)
        except Exception as error:
            ring.dispose(LostReason.ABANDONED)
            reason = str(error).strip()
            raise TimingError(f"the timestamp queries could not be created ({reason}).") from None
        return ring

    def _allocate(self, queries: int) -> None:
        # Metal allows a process few query sets, and fewer still if they are labelled. So the
        # regions share one unlabelled set whenever they fit. If each needs several, they take
        # turns with the same ones.
        def sets_of(count: int) -> list[Js]:
            counts = (min(MAX_QUERIES, left) for left in range(count, 0, -MAX_QUERIES))
            return [self._own("createQuerySet", type="timestamp", count=n) for n in counts]

        if DEPTH * queries <= MAX_QUERIES:
            sets, apart = [sets_of(DEPTH * queries)] * DEPTH, queries
        elif queries <= MAX_QUERIES:
            sets, apart = [sets_of(queries) for _ in range(DEPTH)], 0
        else:
            sets, apart = [sets_of(queries)] * DEPTH, 0
        stride = -(-queries * QUERY_BYTES // _RESOLVE_ALIGNMENT) * _RESOLVE_ALIGNMENT
        self._resolved = self._own(
            "createBuffer",
            size=DEPTH * stride,
            usage=BufferUsage.QUERY_RESOLVE | BufferUsage.COPY_SRC,
        )
        for index in range(DEPTH):
            self.regions.append(QueryRegion(sets[index], index * apart, index * stride))
            self.readbacks.append(Readback(self._own("createBuffer", **_mappable(stride))))
        self.marker = Marker(self._device)

    def _own(self, method: str, **descriptor: Any) -> Js:
        self._objects.append(getattr(self._device, method)(to_js(descriptor)))
        return self._objects[-1]

    def free_readback(self) -> Readback | None:
        """Returns a buffer that holds no copy, or None if all are in use."""
        for readback in self.readbacks:
            if not readback.size:
                return readback
        return None

    def next_region(self) -> QueryRegion:
        """Returns the next region. The queue resolves each before a later frame writes it."""
        self._turn += 1
        return self.regions[self._turn % DEPTH]

    def resolve(self, encoder: Js, region: QueryRegion, queries: int) -> None:
        """Records the resolve of the region's first `queries` queries."""
        for first in range(0, queries, MAX_QUERIES):
            count, offset = min(MAX_QUERIES, queries - first), first * QUERY_BYTES
            encoder.resolveQuerySet(
                *region.place(first), count, self._resolved, region.resolve_offset + offset
            )

    def copy(
        self,
        encoder: Js,
        region: QueryRegion,
        queries: int,
        readback: Readback,
        settle: Settle | None,
    ) -> None:
        """Records a copy of resolved queries into `readback`. `settle` gets the outcome."""
        size = queries * QUERY_BYTES
        encoder.copyBufferToBuffer(self._resolved, region.resolve_offset, readback.buffer, 0, size)
        readback.size, readback.settle = size, settle

    def map(self, readback: Readback) -> None:
        """Maps a buffer. Submit its copy first, or WebGPU would drop that whole submit."""
        readback.mapping = asyncio.ensure_future(
            readback.buffer.mapAsync(MapMode.READ, 0, readback.size)
        )
        readback.mapping.add_done_callback(lambda mapping: self._mapped(readback, mapping))

    def _mapped(self, readback: Readback, mapping: asyncio.Future[Any]) -> None:
        self.read_at_ms = bridge.now_ms()
        outcome: Sequence[int] | LostReason
        try:
            mapping.result()
            outcome = array("Q", bridge.mapped_bytes(readback.buffer, readback.size))
        except asyncio.CancelledError:
            outcome = LostReason.ABANDONED
        except Exception as error:
            outcome = _reason(getattr(error, "name", ""))
        readback.size, readback.mapping = 0, None
        readback.finish(outcome)

    def read_back(
        self, region: QueryRegion, queries: int, readback: Readback, settle: Settle
    ) -> None:
        """Does `resolve`, `copy` and `map` with a submit of its own, in one call to JavaScript."""
        start, filling = self._prepared(region, queries, readback)
        start()
        readback.size, readback.settle, readback.filling = queries * QUERY_BYTES, settle, filling

    def _prepare_readback(
        self, region: QueryRegion, queries: int, readback: Readback
    ) -> tuple[Js, Js]:
        listed, copied = prepared.CallList(), Readback(readback.buffer)
        self.resolve(listed, region, queries)
        self.copy(listed, region, queries, copied, None)
        if readback not in self._callbacks:
            self._callbacks[readback] = bridge.callback(functools.partial(self._filled, readback))
        done = self._callbacks[readback]
        return prepared.readback(self._device, listed, readback.buffer, copied.size, done)

    def _filled(self, readback: Readback, error_name: str | None = None) -> None:
        self.read_at_ms = bridge.now_ms()
        filled, readback.filling, readback.size = readback.filling, None, 0
        if not self._objects:
            self._free_callbacks()
        readback.finish(_reason(error_name) if error_name else array("Q", filled.to_bytes()))

    def _free_callbacks(self) -> None:
        """Frees the callbacks of the readbacks that are not being filled.

        A map that is under way still calls back, when its buffer's destruction rejects it.
        """
        for readback in [each for each in self._callbacks if each.filling is None]:
            self._callbacks.pop(readback).destroy()

    async def peek(self, region: QueryRegion, queries: int) -> Sequence[int]:
        """Returns what a region last resolved to, through a submit and buffer of its own."""
        size = queries * QUERY_BYTES
        buffer = self._device.createBuffer(to_js(_mappable(size)))
        try:
            encoder = self._device.createCommandEncoder()
            encoder.copyBufferToBuffer(self._resolved, region.resolve_offset, buffer, 0, size)
            self._device.queue.submit(to_js([encoder.finish()]))
            await buffer.mapAsync(MapMode.READ, 0, size)
            return array("Q", bridge.mapped_bytes(buffer, size))
        finally:
            buffer.destroy()

    def abandon(self, reason: LostReason) -> None:
        """Settle every copy as lost. A buffer being mapped comes free when its map ends."""
        for readback in self.readbacks:
            if readback.mapping is None and readback.filling is None:
                readback.size = 0
            readback.finish(reason)

    def dispose(self, reason: LostReason, *, in_use: bool = False) -> None:
        """Destroys the GPU objects: a second later if an unsubmitted encoder may use them."""
        self.abandon(reason)
        if in_use:
            asyncio.get_event_loop().call_later(_SUBMIT_GRACE_S, self.dispose, reason)
            return
        while self._objects:
            self._objects.pop().destroy()
        self._free_callbacks()


def _reason(error_name: str) -> LostReason:
    # The rejection may come before `device.lost` settles.
    return LostReason.DEVICE_LOST if error_name == "AbortError" else LostReason.READBACK_FAILED


def _mappable(size: int) -> dict[str, int]:
    return {"size": size, "usage": BufferUsage.MAP_READ | BufferUsage.COPY_DST}
