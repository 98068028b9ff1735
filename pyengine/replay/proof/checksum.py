"""Runs a shader over the whole of a resource: for its checksum, or to compare it with a copy."""

from collections.abc import Iterator, Sequence
from typing import Any

from pyengine.gpu.flags import TextureUsage
from pyengine.replay.executor import CommandList
from pyengine.replay.frame import ENCODER, Call, Ref, Resource
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.program import aspects, covering, texture_type
from pyengine.replay.snapshot import create_like

# A storage binding, and a row that is copied to a buffer, start at a multiple of this.
_ALIGNMENT = 256
_CHUNK_BYTES = 2**25
_MOST_WORKGROUPS = 1024


async def changed_by_replay(frame: FrozenFrame, handles: Sequence[int]) -> list[int]:
    """Replays the whole frame, and returns those of the resources whose checksum that changes.

    They are storage that is too large to copy, such as a model's weights.
    """
    executor, half = frame.executor, _ALIGNMENT * len(handles)
    sums = frame.programs.storage(2 * half)
    places = dict(zip(handles, range(0, half, _ALIGNMENT), strict=True))
    # All of it travels in one exchange, so none of the page's own work comes in between.
    for start, command_lists in ((0, []), (half, frame.command_lists)):
        executor.seek(command_lists)
        for handle, place in places.items():
            _add_up(frame, handle, {"buffer": sums, "offset": start + place, "size": 4})
    data = await frame.programs.fetch(sums, 2 * half)
    return [h for h, at in places.items() if data[at : at + 4] != data[half + at : half + at + 4]]


async def output_checksums(frame: FrozenFrame, handles: Sequence[int]) -> dict[int, bytes]:
    """Returns a checksum of what the source's own frame left in each of these `outputs`."""
    size = _ALIGNMENT * max(1, len(handles))
    sums, recorded = frame.programs.storage(size), frame.recorded
    places = dict(zip(handles, range(0, size, _ALIGNMENT), strict=False))
    for handle, place in places.items():
        resource, copy = recorded.resources[handle], [Ref(recorded.outputs[handle])]
        checksum = {"buffer": sums, "offset": place, "size": 4}
        if resource.format:
            scan_texture(frame, resource, copy, "texel_checksum.wgsl", checksum)
        else:
            scan_buffer(frame, resource, copy, "checksum.wgsl", checksum)
    data = await frame.programs.fetch(sums, size)
    return {handle: data[at : at + 4] for handle, at in places.items()}


def scan_buffer(
    frame: FrozenFrame,
    shape: Resource,
    buffers: Sequence[Ref],
    file: str,
    result: object,
    prelude: str = "",
    *,
    placed: bool = False,
) -> None:
    """Queues a shader on each chunk of some alike buffers, with `result` bound after them.

    It gets copies, since it may not be allowed to read the originals. With `placed`, its `FIRST`
    is the chunk's first word.
    """
    whole = shape.width // 4 * 4
    for start in range(0, whole, _CHUNK_BYTES):
        size = min(_CHUNK_BYTES, whole - start)
        scratch = [frame.programs.storage(size) for _ in buffers]
        copies = [
            ("copyBufferToBuffer", (a, start, b, 0, size))
            for a, b in zip(buffers, scratch, strict=True)
        ]
        bound = [*({"buffer": buffer} for buffer in scratch), result]
        workgroups = min(_MOST_WORKGROUPS, -(-size // 256))
        own = f"{prelude}const FIRST = {start // 4 if placed else 0}u;\n"
        scan = frame.programs.dispatch(file, bound, workgroups, prelude=own)
        frame.executor.run([CommandList(ENCODER, copies), scan])
        for buffer in scratch:
            frame.executor.destroy(buffer)


def scan_texture(
    frame: FrozenFrame,
    shape: Resource,
    textures: Sequence[Ref],
    file: str,
    result: object,
    prelude: str = "",
) -> None:
    """Runs a shader over textures as `scan_buffer` does, on each level, layer and aspect.

    The shader gets `Source` and `SAMPLES`.
    """
    executor, programs = frame.executor, frame.programs
    for level in range(shape.levels):
        width, height, layers = shape.size(level)
        flat = Resource("", 0, width, height, format=shape.format, samples=shape.samples)
        scratch = [create_like(executor, flat, TextureUsage.TEXTURE_BINDING) for _ in textures]
        scans = [
            programs.dispatch(
                file,
                [*(programs.view(texture, aspect) for texture in scratch), result],
                *covering(width, height),
                prelude=f"{prelude}alias Source = {texture_type(flat, aspect)};\n"
                f"const SAMPLES = {flat.samples};\n",
            )
            for aspect in aspects(flat.format)
        ]
        command_lists = []
        for layer in range(layers):
            place = {"mipLevel": level, "origin": [0, 0, layer]}
            copies: list[Call] = [
                ("copyTextureToTexture", ({"texture": a, **place}, {"texture": b}, [width, height]))
                for a, b in zip(textures, scratch, strict=True)
            ]
            command_lists += [CommandList(ENCODER, copies), *scans]
        executor.run(command_lists)
        for texture in scratch:
            executor.destroy(texture)


def _add_up(frame: FrozenFrame, handle: int, checksum: dict[str, Any]) -> None:
    chunks = _texture_chunks if frame.recorded.resources[handle].format else _buffer_chunks
    for chunk in chunks(frame, handle):
        workgroups = min(_MOST_WORKGROUPS, -(-chunk["size"] // 4096))
        adding = frame.programs.dispatch("checksum.wgsl", [chunk, checksum], workgroups)
        frame.executor.run([adding])


def _buffer_chunks(frame: FrozenFrame, handle: int) -> Iterator[dict[str, Any]]:
    """Bindings that together cover a storage buffer."""
    size = frame.recorded.resources[handle].width // 4 * 4
    for start in range(0, size, _CHUNK_BYTES):
        yield {"buffer": Ref(handle), "offset": start, "size": min(_CHUNK_BYTES, size - start)}


def _texture_chunks(frame: FrozenFrame, handle: int) -> Iterator[dict[str, Any]]:
    """Copies a texture to a buffer some rows at a time, and yields that buffer's binding."""
    texture = frame.recorded.resources[handle]
    for level in range(texture.levels):
        width, height, layers = texture.size(level)
        row_bytes = -(-width * texture.block.size_bytes // _ALIGNMENT) * _ALIGNMENT
        rows = min(height, _CHUNK_BYTES // row_bytes)
        scratch = frame.programs.storage(rows * row_bytes)
        for layer in range(layers):
            for top in range(0, height, rows):
                count = min(rows, height - top)
                source = {"texture": Ref(handle), "mipLevel": level, "origin": [0, top, layer]}
                ends = source, {"buffer": scratch, "bytesPerRow": row_bytes}, [width, count]
                frame.executor.run([CommandList(ENCODER, [("copyTextureToBuffer", ends)])])
                yield {"buffer": scratch, "size": count * row_bytes}
        frame.executor.destroy(scratch)
