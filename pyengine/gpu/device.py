"""A GPUDevice that takes Python descriptors, and knows what was made on it."""

from collections.abc import Callable, Mapping
from typing import Any

from pyengine.capture.model import AdapterInfo, CpuEvent, CpuEventKind
from pyengine.gpu.accounts import Accounts
from pyengine.gpu.bridge import Js, Wrapper, attach, attached, now_ms, to_js
from pyengine.gpu.flags import BufferUsage, TextureUsage
from pyengine.gpu.numbers import plain
from pyengine.gpu.texture import Texture

Descriptor = Mapping[str, Any] | None

_MAX_EVENTS_PER_FRAME = 256
_COMPILING_CALLS = ("createShaderModule", "createRenderPipeline", "createComputePipeline")


class CpuLog:
    """Collects pipeline creation and uploads for the next timed frame. Idle while timing is off."""

    def __init__(self) -> None:
        self.events: list[CpuEvent] | None = None

    def add(self, kind: CpuEventKind, name: str, start_ms: float, size_bytes: int = 0) -> None:
        """Logs an event that began at `start_ms` and ends now, if timing is on."""
        if self.events is not None and len(self.events) < _MAX_EVENTS_PER_FRAME:
            duration_ms = round(now_ms() - start_ms, 3)
            self.events.append(CpuEvent(kind, name, round(start_ms, 3), duration_ms, size_bytes))


class Queue:
    """The upload half of a GPUQueue. Data is anything with Python's buffer protocol."""

    def __init__(self, raw: Js, log: CpuLog, accounts: Accounts) -> None:
        self._raw = raw
        self._accounts = accounts
        self._log = log

    def writeBuffer(self, buffer: Js, offset: int, data: Any) -> None:
        """Uploads `data` to the buffer at a byte offset, and logs the upload."""
        start_ms = now_ms()
        raw = _as_bytes(data)
        self._raw.writeBuffer(buffer, plain(offset), to_js(raw))
        self._log.add(CpuEventKind.UPLOAD, "writeBuffer", start_ms, len(raw))
        if self._log.events is not None:
            self._accounts.ledger.upload_bytes += len(raw)

    def writeTexture(self, destination: Any, data: Any, layout: Any, size: Any) -> None:
        """Uploads `data` to a texture as WebGPU's method does, and logs the upload."""
        start_ms = now_ms()
        raw = _as_bytes(data)
        self._raw.writeTexture(*to_js(plain([destination, raw, layout, size])))
        self._log.add(CpuEventKind.UPLOAD, "writeTexture", start_ms, len(raw))
        if self._log.events is not None:
            self._accounts.wrote_texels(destination["texture"], size)


def _as_bytes(data: Any) -> bytes:
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


class Device(Wrapper):
    """A GPUDevice whose methods take a descriptor as a dict, keyword arguments, or both."""

    def __init__(self, raw: Js, adapter: AdapterInfo, log: CpuLog) -> None:
        self.raw = raw
        self.adapter = adapter
        self.accounts = Accounts()
        self.queue = Queue(raw.queue, log, self.accounts)
        self.cpu_log = log

    @property
    def resources(self) -> list[Js]:
        """The buffers and textures made here and not yet destroyed, oldest first."""
        return list(self.accounts.alive.values())

    def descriptor_of(self, made: Js) -> dict[str, Any] | None:
        """Returns the descriptor of a module, a pipeline or a bind group that was made here."""
        descriptor: dict[str, Any] | None = attached(made)
        return descriptor

    def createBuffer(self, descriptor: Descriptor = None, /, **members: Any) -> Js:
        """Returns a new buffer. One that the GPU can write also gets the usages for copying."""
        members = plain({**(descriptor or {}), **members})
        # Replay saves and restores whatever the GPU can write.
        if members.get("usage", 0) & (BufferUsage.STORAGE | BufferUsage.COPY_DST) and not (
            members["usage"] & (BufferUsage.MAP_READ | BufferUsage.MAP_WRITE)
        ):
            members["usage"] |= BufferUsage.COPY_SRC | BufferUsage.COPY_DST
        buffer = self._create("createBuffer", members)
        self.accounts.alive[id(buffer)] = buffer
        return buffer

    def createTexture(self, descriptor: Descriptor = None, /, **members: Any) -> Texture:
        """Returns a new texture. One that the GPU can write also gets the usages for copying."""
        members = plain({**(descriptor or {}), **members})
        writable = (
            TextureUsage.RENDER_ATTACHMENT | TextureUsage.STORAGE_BINDING | TextureUsage.COPY_DST
        )
        usage = members.get("usage", 0)
        # A transient attachment allows no other usage, and keeps nothing that needs saving.
        if usage & writable and not usage & TextureUsage.TRANSIENT_ATTACHMENT:
            members["usage"] |= TextureUsage.COPY_SRC | TextureUsage.COPY_DST
        texture = Texture(self._create("createTexture", members), members)
        self.accounts.alive[id(texture.raw)] = texture
        return texture

    def topology(self, pipeline: Js) -> str | None:
        """Returns a pipeline's primitive topology, or None if it was not made here."""
        made = self.descriptor_of(pipeline)
        return (
            None
            if made is None
            else (made.get("primitive") or {}).get("topology") or "triangle-list"
        )

    def __getattr__(self, name: str) -> Any:
        member = getattr(self.raw, name)
        return self._creator(name) if name.startswith("create") else member

    def _create(self, name: str, members: dict[str, Any]) -> Js:
        made = getattr(self.raw, name)(to_js(members))
        self.accounts.created(name, members, made, trace=self.cpu_log.events is not None)
        return made

    def _creator(self, name: str) -> Callable[..., Js]:
        def call(descriptor: Descriptor = None, /, **members: Any) -> Js:
            members = plain({**(descriptor or {}), **members})
            start_ms = now_ms()
            created = self._create(name, members)
            if name in (*_COMPILING_CALLS, "createBindGroup"):
                attach(created, members)
            if name in _COMPILING_CALLS:
                self.cpu_log.add(CpuEventKind.PIPELINE, members.get("label") or name, start_ms)
            return created

        return call
