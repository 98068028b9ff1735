"""A scripted stand-in for WebGPU and Pyodide, which enforces the rules that break profilers."""

import asyncio
import functools
import gc
import struct
import sys
import types
from types import SimpleNamespace

JS_NULL = object()
MAP_READ = 1


class AbortError(Exception):
    name = "AbortError"


def to_js(value, default_converter=None, **_):
    if isinstance(value, dict):
        return SimpleNamespace(**{k: to_js(v, default_converter) for k, v in value.items()})
    if isinstance(value, list | tuple):
        return [to_js(item, default_converter) for item in value]
    if type(value).__module__.startswith("pyengine.gpu"):
        return default_converter(value, None, None)
    return value


def _assign(target, *sources):
    for source in sources:
        vars(target).update(vars(source))
    return target


def resolved(value=None):
    future = asyncio.get_event_loop().create_future()
    future.set_result(value)
    return future


async def settle():
    """Let every ready callback and task run."""
    for _ in range(12):
        await asyncio.sleep(0)


class Features(set):
    has = set.__contains__


class Resource:
    def __init__(self, device, descriptor):
        self.device = device
        self.destroyed = False
        vars(self).update(vars(descriptor))

    def destroy(self):
        self.destroyed = True


class QuerySet(Resource):
    def __init__(self, device, descriptor):
        super().__init__(device, descriptor)
        device.check(self.count <= 4096, "query set too large")
        self.values = [0] * self.count
        self.written = set()


class Buffer(Resource):
    def __init__(self, device, descriptor):
        super().__init__(device, descriptor)
        self.data = bytearray(self.size)
        self.state = "unmapped"

    def mapAsync(self, mode, offset, size):
        self.device.check(self.state == "unmapped" and self.usage & MAP_READ, "bad map")
        self.state = "pending"
        future = asyncio.get_event_loop().create_future()
        self.device.maps.append((self, future))
        if self.device.is_lost or self.destroyed:
            self.device.reject_maps(self)
        elif self.device.auto_map:
            self.device.finish_map(-1)
        return future

    def getMappedRange(self, offset, size):
        if self.state != "mapped":
            raise RuntimeError("not mapped")
        return SimpleNamespace(to_bytes=lambda: bytes(self.data[offset : offset + size]))

    def unmap(self):
        self.state = "unmapped"

    def destroy(self):
        self.destroyed, self.state = True, "unmapped"
        self.device.reject_maps(self)


class Encoder:
    def __init__(self, device):
        self.device = device
        self.commands = []
        self.used = []

    def beginComputePass(self, descriptor=None):
        writes = getattr(descriptor, "timestampWrites", None)
        label = getattr(descriptor, "label", "")
        if writes:
            self.used.append(writes.querySet)
        self.commands.append(lambda: self.device.run_pass(label, writes))
        return _PassEncoder()

    beginRenderPass = beginComputePass

    def resolveQuerySet(self, query_set, first, count, buffer, offset):
        def run():
            check = self.device.check
            check(offset % 256 == 0, "resolve offset is not a multiple of 256")
            check(first + count <= query_set.count, "resolve past the query set")
            check(offset + 8 * count <= buffer.size, "resolve past the buffer")
            queries = set(range(first, first + count))
            self.device.unwritten_resolved += len(queries - query_set.written)
            query_set.written -= queries
            values = query_set.values[first : first + count]
            buffer.data[offset : offset + 8 * count] = struct.pack(f"<{count}Q", *values)

        self.used += [query_set, buffer]
        self.commands.append(run)

    def copyBufferToBuffer(self, source, start, target, offset, size):
        def run():
            fits = start + size <= source.size and offset + size <= target.size
            self.device.check(fits, "copy out of range")
            target.data[offset : offset + size] = source.data[start : start + size]
            self.device.clock_ns += self.device.durations_ns.get("copy", 0)

        self.used += [source, target]
        self.commands.append(run)

    def finish(self):
        return self


class _PassEncoder:
    def __getattr__(self, name):
        return lambda *arguments: None


class Device:
    """A pass takes `durations_ns[label]`, or 1,000 ns. Maps wait for the test unless `auto_map`."""

    def __init__(self, *, timestamps=True, auto_map=True, clock_ns=2**60 + 1):
        self.features = SimpleNamespace(has=lambda name: timestamps)
        self.limits = SimpleNamespace(maxTextureDimension2D=8192)
        self.queue = self
        self.lost = SimpleNamespace(then=lambda callback: self._on_loss.append(callback))
        self.auto_map, self.auto_finish = auto_map, True
        self.clock_ns = clock_ns
        self.durations_ns = {}
        #: Labels of passes whose timestamps the GPU fails to write.
        self.silent = set()
        self.refuse_query_sets = False
        self.is_lost = False
        self.errors, self.maps, self.resources, self.ran, self.unfinished = [], [], [], [], []
        self.submits = self.unwritten_resolved = 0
        self._on_loss, self._scopes = [], []

    def check(self, condition, message):
        if not condition and not self.is_lost:
            (self._scopes[-1] if self._scopes else self.errors).append(message)
        return condition

    def live(self, kind=Resource):
        return [r for r in self.resources if isinstance(r, kind) and not r.destroyed]

    def run_pass(self, label, writes):
        self.ran.append((label, writes is not None))
        for side in ("beginningOfPassWriteIndex", "endOfPassWriteIndex"):
            index = getattr(writes, side, None)
            if index is not None and label not in self.silent:
                self.check(writes.querySet.device is self, "another device's query set")
                if self.check(index < writes.querySet.count, "query out of range"):
                    writes.querySet.values[index] = self.clock_ns
                    writes.querySet.written.add(index)
            self.clock_ns += self.durations_ns.get(label, 1000) if side[0] == "b" else 7

    def finish_map(self, position=0):
        buffer, future = self.maps.pop(position)
        buffer.state = "mapped"
        future.set_result(None)

    def reject_maps(self, only=None):
        for entry in [entry for entry in self.maps if only in (None, entry[0])]:
            self.maps.remove(entry)
            entry[0].state = "unmapped"
            entry[1].set_exception(AbortError())

    def destroy(self):
        """As in a browser, the maps reject before `lost` settles."""
        self.is_lost = True
        self.reject_maps()
        for callback in self._on_loss:
            asyncio.get_event_loop().call_soon(callback, SimpleNamespace(message="destroyed"))
        self._on_loss = []

    def _keep(self, resource):
        self.resources.append(resource)
        return resource

    def createQuerySet(self, descriptor):
        self.check(not self.refuse_query_sets, "out of query sets")
        return self._keep(QuerySet(self, descriptor))

    def createBuffer(self, descriptor):
        return self._keep(Buffer(self, descriptor))

    def createShaderModule(self, descriptor):
        return descriptor

    createComputePipeline = createShaderModule

    def createCommandEncoder(self):
        return Encoder(self)

    def pushErrorScope(self, name):
        self._scopes.append([])

    def popErrorScope(self):
        errors = self._scopes.pop()
        return resolved(SimpleNamespace(message=errors[0]) if errors else JS_NULL)

    def writeBuffer(self, buffer, offset, data):
        buffer.data[offset : offset + len(data)] = data

    def submit(self, encoders):
        self.submits += 1
        used = [resource for encoder in encoders for resource in encoder.used]
        usable = all(
            not r.destroyed and getattr(r, "state", "unmapped") == "unmapped" for r in used
        )
        if self.check(usable, "submit dropped: mapped or destroyed resource") and not self.is_lost:
            self.clock_ns += 1_000_000
            for encoder in encoders:
                for command in encoder.commands:
                    command()

    def onSubmittedWorkDone(self):
        if self.auto_finish:
            return resolved()
        self.unfinished.append(asyncio.get_event_loop().create_future())
        return self.unfinished[-1]


class Proxy:
    def __init__(self, function):
        self.function = function

    def __call__(self, *arguments):
        return self.function(*arguments)

    def destroy(self):
        self.function = None


class PreparedCalls:
    """Stands in for `pyengine/timing/prepared.js`, which the browser tests run."""

    @staticmethod
    def computePass(descriptor, calls):
        return lambda encoder: encoder.beginComputePass(descriptor)

    @staticmethod
    def readback(device, calls, buffer, size, done):
        data = bytearray(size)

        def mapped(mapping):
            try:
                mapping.result()
                data[:] = buffer.getMappedRange(0, size).to_bytes()
                buffer.unmap()
            except Exception as error:
                done(type(error).__name__)
            else:
                done(None)

        def start():
            encoder = device.createCommandEncoder()
            for method, given in calls:
                getattr(encoder, method)(*given)
            device.queue.submit([encoder.finish()])
            buffer.mapAsync(MAP_READ, 0, size).add_done_callback(mapped)

        return SimpleNamespace(start=start, bytes=SimpleNamespace(to_bytes=lambda: bytes(data)))


class Worker(types.ModuleType):
    """The `js` module. Each `requestDevice` makes a `Device` with `device_options`."""

    def __init__(self):
        super().__init__("js")
        self.Object = SimpleNamespace(new=SimpleNamespace, assign=_assign)
        gpu = SimpleNamespace(requestAdapter=self._adapter, getPreferredCanvasFormat=lambda: "rgba")
        self.navigator = SimpleNamespace(gpu=gpu)
        context = SimpleNamespace(configure=lambda descriptor: None)
        self.canvas = SimpleNamespace(width=8, height=8, getContext=lambda kind: context)
        self.has_adapter = True
        self.device_options = {}
        self.devices = []
        self._requests = []

    def install(self, monkeypatch):
        ffi = types.ModuleType("pyodide.ffi")
        vars(ffi).update(to_js=to_js, jsnull=JS_NULL, create_proxy=Proxy)
        modules = {"js": self, "pyodide": types.ModuleType("pyodide"), "pyodide.ffi": ffi}
        modules["pyodide.code"] = SimpleNamespace(run_js=lambda source: PreparedCalls)
        for name, module in modules.items():
            monkeypatch.setitem(sys.modules, name, module)
        return self

    def _adapter(self, options):
        def request_device(descriptor):
            asked = "timestamp-query" in descriptor.requiredFeatures
            self.devices.append(Device(**{**self.device_options, "timestamps": asked}))
            return resolved(self.devices[-1])

        adapter = SimpleNamespace(
            features=Features(["timestamp-query"] * self.device_options.get("timestamps", True)),
            limits=SimpleNamespace(maxTextureDimension2D=8192),
            info=SimpleNamespace(vendor="fake", architecture="", device="", description=""),
            requestDevice=request_device,
        )
        return resolved(adapter if self.has_adapter else JS_NULL)

    def requestAnimationFrame(self, callback):
        self._requests.append(callback)
        return len(self._requests)

    def cancelAnimationFrame(self, request):
        self._requests.clear()

    async def frames(self, count=1):
        for _ in range(count):
            requests, self._requests = self._requests, []
            for callback in requests:
                callback(0.0)
            await settle()


def scenario(test):
    """Runs an async test, and fails it if anything escapes into the event loop unhandled."""

    @functools.wraps(test)
    def run(*arguments, **keywords):
        escaped = []

        async def main():
            asyncio.get_running_loop().set_exception_handler(lambda _, c: escaped.append(c))
            await test(*arguments, **keywords)
            await settle()
            gc.collect(0)

        asyncio.run(main())
        assert not escaped

    return run
