"""Tells whether a replay changes storage that is too large to copy, such as a model's weights."""

from collections.abc import Iterator, Sequence
from typing import Any

from pyengine.replay.executor import CommandList
from pyengine.replay.frame import ENCODER, Ref
from pyengine.replay.frozen import FrozenFrame

# A storage binding, and a row that is copied to a buffer, start at a multiple of this.
_ALIGNMENT = 256
_CHUNK_BYTES = 2**25
_MOST_WORKGROUPS = 1024


async def changed_by_replay(frame: FrozenFrame, handles: Sequence[int]) -> list[int]:
    """Replays the whole frame, and returns those of the resources whose checksum that changes."""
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
