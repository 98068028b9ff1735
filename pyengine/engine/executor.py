"""Carries out replay's requests on a device of this process."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Sequence
from operator import methodcaller
from typing import Any, NamedTuple

from pyengine import protocol
from pyengine.gpu.bridge import Js, mapped_bytes, now_ms, to_js
from pyengine.gpu.errors import GpuError, raising_gpu_errors
from pyengine.gpu.flags import MapMode
from pyengine.protocol import Reply, ShaderError
from pyengine.replay.executor import DEVICE, QUEUE_OBJECT, Executor, ReplayError
from pyengine.replay.frame import ENCODER, QUEUE, Call, RecordedFrame, Ref

_Caller = Callable[[Js], object]
_FREED = ("createBuffer", "createTexture", "createQuerySet")


class _CommandList(NamedTuple):
    on: str
    descriptor: Js
    #: Each is a list, and the start and the stop of the part of it to call.
    parts: list[tuple[list[_Caller], int, int]]


class DeviceExecutor(Executor):
    """An executor with a device but no frame. A subclass adds one, and its `rewinding`."""

    def __init__(self, device: Js) -> None:
        super().__init__()
        self.objects: dict[int, Any] = {DEVICE.handle: device, QUEUE_OBJECT.handle: device.queue}
        #: The command lists that put back what the frame began with.
        self.rewinding: list[int] = []
        self._device = device
        self._made: dict[int, Js] = {}
        self._writes: dict[tuple[Ref | None, int | None, int | None], Js] = {}

    async def freeze(self) -> RecordedFrame:
        """Raises `ReplayError`, since only a subclass has a frame."""
        raise ReplayError("This device has no frame to replay.")

    async def thaw(self) -> None:
        """Puts back what the frame began with, and destroys what the requests created."""
        # Exchanges that were started before this have their turn first.
        await asyncio.sleep(0)
        self._seek([])
        for handle in list(self._made):
            self._destroy(handle)

    def exchange(
        self, requests: list[protocol.ReplayRequest], buffer: Ref | None, size: int
    ) -> Awaitable[Reply]:
        """Carries out the requests in a task, which then reads `size` bytes of the buffer."""
        return asyncio.ensure_future(self._exchange(requests, buffer, size))

    async def _exchange(
        self, requests: list[protocol.ReplayRequest], ref: Ref | None, size: int
    ) -> Reply:
        start_ms, buffer = now_ms(), None
        try:
            async with raising_gpu_errors(self._device):
                results = [self._obey(request) for request in requests]
                if ref:
                    buffer = self.objects[ref.handle]
                    mapping = asyncio.gather(
                        buffer.mapAsync(MapMode.READ, 0, size), return_exceptions=True
                    )
                busy_ms = now_ms() - start_ms
        except GpuError as error:
            raise ReplayError(f"WebGPU refused the replay ({error.reason}).") from None
        if buffer is None:
            return Reply(b"", busy_ms, [await result for result in results if result])
        if isinstance((await mapping)[0], Exception):
            raise ReplayError("The device was lost during the replay. Try again.")
        return Reply(mapped_bytes(buffer, size), busy_ms)

    def _obey(self, request: protocol.ReplayRequest) -> Awaitable[Any] | None:
        """Carries the request out. If it is a question, returns its answer to come."""
        match request:
            case protocol.CreateObject(handle, owner, method, arguments):
                self._create(handle, owner, method, arguments)
            case protocol.DestroyObject(handle):
                self._destroy(handle)
            case protocol.StoreCalls(handle, calls):
                self._calls(handle, calls)
            case protocol.DefineCommandList(handle, on, descriptor, source, parts):
                self._define(handle, on, descriptor, source, parts)
            case protocol.RunCommandLists(items, query_set):
                self._run(items, query_set)
            case protocol.Seek(command_lists):
                self._seek(command_lists)
            case protocol.CompileShader(handle, code):
                return self._compile(handle, code)
            case protocol.BuildPipeline(handle, method, descriptor):
                return self._build(handle, method, descriptor)
            case _:
                raise ReplayError(f"This device has no frame for {request}.")
        return None

    def _create(self, handle: int, owner: Ref, method: str, arguments: Sequence[Any]) -> None:
        self.objects[handle] = self._caller((method, tuple(arguments)))(self.objects[owner.handle])
        if method in _FREED:
            self._made[handle] = self.objects[handle]

    def _compile(self, handle: int, code: str) -> Awaitable[ShaderError | None]:
        async def first_error() -> ShaderError | None:
            await scope
            messages = (await module.getCompilationInfo()).messages
            error = next((each for each in messages if each.type == "error"), None)
            return ShaderError(error.message, error.lineNum, error.linePos) if error else None

        self._device.pushErrorScope("validation")
        module = self.objects[handle] = self._device.createShaderModule(to_js({"code": code}))
        scope = self._device.popErrorScope()
        return asyncio.ensure_future(first_error())

    def _build(self, handle: int, method: str, descriptor: Any) -> Awaitable[ShaderError | None]:
        async def error(building: Awaitable[Js]) -> ShaderError | None:
            try:
                self.objects[handle] = await building
            except Exception as refusal:
                return ShaderError(str(getattr(refusal, "message", refusal)))
            return None

        building: Js = self._caller((method, (descriptor,)))(self._device)
        return asyncio.ensure_future(error(building))

    def _destroy(self, handle: int) -> None:
        self._made.pop(handle).destroy()

    def _calls(self, handle: int, calls: Sequence[Call]) -> None:
        self.objects[handle] = list(map(self._caller, calls))

    def _define(self, handle: int, on: str, descriptor: Any, calls: int, parts: list[Any]) -> None:
        listed = [
            ([self._caller(part)], 0, 1)
            if isinstance(part[0], str)
            else (self.objects[calls], *part)
            for part in parts
        ]
        self.objects[handle] = _CommandList(on, to_js(self._real(descriptor or {})), listed)

    def _seek(self, command_lists: list[int]) -> None:
        self._run([(commands, None, None) for commands in (*self.rewinding, *command_lists)], None)

    def _run(self, items: list[tuple[int, int | None, int | None]], query_set: Ref | None) -> None:
        device = self._device
        for queued, group in itertools.groupby(items, lambda i: self.objects[i[0]].on == QUEUE):
            encoder = device.queue if queued else device.createCommandEncoder()
            for handle, begin, end in group:
                on, descriptor, parts = self.objects[handle]
                target = encoder
                if on not in (ENCODER, QUEUE):
                    descriptor.timestampWrites = self._timestamp_writes(query_set, begin, end)
                    target = methodcaller(on, descriptor)(encoder)
                for callers, start, stop in parts:
                    for call in callers[start:stop]:
                        call(target)
                if target is not encoder:
                    target.end()
            if not queued:
                device.queue.submit(to_js([encoder.finish()]))

    def _timestamp_writes(self, query_set: Ref | None, begin: int | None, end: int | None) -> Js:
        key = (query_set, begin, end)
        if key not in self._writes and (begin, end) != (None, None):
            writes = {"beginningOfPassWriteIndex": begin, "endOfPassWriteIndex": end}
            self._writes[key] = to_js({"querySet": self._real(query_set), **writes})
        return self._writes.get(key)

    def _caller(self, call: Call) -> _Caller:
        # Unlike getattr, a method call makes Pyodide build no proxy for the method.
        method, given = call
        real = map(self._real, given)
        return methodcaller(
            method, *(to_js(a) if isinstance(a, list | dict | bytes) else a for a in real)
        )

    def _real(self, value: Any) -> Any:
        if isinstance(value, Ref):
            return self.objects[value.handle]
        if isinstance(value, dict):
            return {key: self._real(item) for key, item in value.items()}
        return list(map(self._real, value)) if isinstance(value, list | tuple) else value
