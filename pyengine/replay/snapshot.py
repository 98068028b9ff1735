"""Copies of buffers and textures, kept on the GPU so that they can be put back."""

from collections.abc import Iterator, Mapping, Sequence

from pyengine.gpu.flags import BufferUsage, TextureUsage
from pyengine.replay.executor import CommandList, Executor, ReplayError
from pyengine.replay.frame import ENCODER, Call, Ref, Resource

#: Of the resources that a frame writes. Replay holds up to four copies of them at a time.
LIMIT_BYTES = 2**30


class Snapshot:
    """A twin of each resource, and the command lists that copy to the twins and back."""

    def __init__(self, executor: Executor, resources: Mapping[int, Resource]) -> None:
        """A transient attachment keeps nothing, and is left out."""
        self._executor = executor
        kept = {handle: each for handle, each in resources.items() if not is_transient(each)}
        self.twins = {handle: create_like(executor, each) for handle, each in kept.items()}
        pairs = [(each, Ref(handle), self.twins[handle]) for handle, each in kept.items()]
        self.saving = CommandList(ENCODER, [c for each, a, b in pairs for c in copying(each, a, b)])
        self.restoring = CommandList(
            ENCODER, [c for each, a, b in pairs for c in copying(each, b, a)]
        )

    def close(self) -> None:
        """Destroys the twins."""
        for twin in self.twins.values():
            self._executor.destroy(twin)


def too_large(size_bytes: int) -> ReplayError:
    """Returns the error for a frame that writes more bytes than replay can copy."""
    return ReplayError(
        f"The frame writes to {size_bytes / 2**20:,.0f} MiB of buffers and textures or more, and "
        f"replay copies {LIMIT_BYTES // 2**20:,} MiB at most. Try a smaller canvas or less data."
    )


def is_transient(resource: Resource) -> bool:
    """Returns whether a resource is a transient attachment, which holds nothing to copy."""
    return bool(resource.format and resource.usage & TextureUsage.TRANSIENT_ATTACHMENT)


def create_like(
    executor: Executor, resource: Resource, usage: int = 0, view_formats: Sequence[str] = ()
) -> Ref:
    """Returns a new resource that can be copied to and from `resource`, with `usage` too."""
    if not resource.format:
        usage |= BufferUsage.COPY_SRC | BufferUsage.COPY_DST
        return executor.create("createBuffer", {"size": resource.width, "usage": usage})
    if resource.samples > 1:
        # WebGPU requires the first. In compatibility mode, the executor copies it with a shader.
        usage |= TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING
    descriptor = {
        "size": resource.size(0),
        "format": resource.format,
        "mipLevelCount": resource.levels,
        "sampleCount": resource.samples,
        "dimension": resource.dimension,
        "viewFormats": list(view_formats),
        "usage": usage | TextureUsage.COPY_SRC | TextureUsage.COPY_DST,
    }
    return executor.create("createTexture", descriptor)


def copying(resource: Resource, source: Ref, destination: Ref) -> Iterator[Call]:
    """Yields the encoder's calls that copy the whole of a resource of this shape."""
    if not resource.format:
        # WebGPU copies, and shaders write, whole words only.
        yield "copyBufferToBuffer", (source, 0, destination, 0, resource.width // 4 * 4)
        return
    for level in range(resource.levels):
        ends = [{"texture": texture, "mipLevel": level} for texture in (source, destination)]
        yield "copyTextureToTexture", (*ends, resource.size(level))
