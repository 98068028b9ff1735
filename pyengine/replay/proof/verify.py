"""Proves a replay: the whole frame, replayed, must write the bytes that the source's own did.

What a frame writes is worked out from its layouts and shaders, and that could be wrong. So all the
other storage that it uses, `RecordedFrame.watched`, must come out of the replay unchanged.
"""

import math
import struct
from array import array
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyengine.capture.estimate import Difference
from pyengine.capture.usage import quoted_resource
from pyengine.protocol import KeepResource
from pyengine.replay.executor import ReplayError
from pyengine.replay.frame import Ref, Resource
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.program import aspects, source_of
from pyengine.replay.proof.checksum import changed_by_replay, scan_buffer, scan_texture
from pyengine.replay.snapshot import Snapshot
from pyengine.shader.memory_layout import Layout, lookup_by_offset

# A storage binding starts at a multiple of this.
_COUNTER_BYTES = 256
#: The members of `DifferenceCount` in difference_count.wgsl, before its cells.
_HEADER = struct.Struct("<IfI")
# A race can come out the same way twice.
_SECOND_LOOKS = 3


class DifferenceCount(NamedTuple):
    """How a resource differs from a copy."""

    differing: int
    largest: float
    #: How many hold a NaN or an infinity where the copy has a number.
    not_finite: int
    #: The largest difference in each cell of a map, by rows.
    cells: Sequence[float]


async def verify(frame: FrozenFrame) -> tuple[Difference, ...]:
    """Returns how a replay of the whole frame differs from the real one: empty if it does not."""
    executor, recorded = frame.executor, frame.recorded
    # No shader writes a compressed texture: it holds what was copied or uploaded.
    outputs = {
        h: Ref(own) for h, own in recorded.outputs.items() if recorded.resources[h].block.width == 1
    }
    await _check_storage_without_copy(frame)
    executor.seek(frame.command_lists)
    counts = await _count_differing(frame, outputs)
    unsteady: set[int] = set()
    if counts:
        # If the frame does write what it seemed only to read, `seek` has to put that back too.
        await executor.ask([KeepResource(each) for each in recorded.watched if each in counts])
        replayed = Snapshot(executor, {handle: recorded.resources[handle] for handle in counts})
        executor.seek([*frame.command_lists, replayed.saving])
        for _ in range(_SECOND_LOOKS):
            executor.seek(frame.command_lists)
            unsteady.update(await _count_differing(frame, replayed.twins))
        replayed.close()
    return tuple(
        Difference(
            resource_name(recorded.resources[h]),
            count,
            *extent(recorded.resources[h]),
            h in unsteady,
        )
        for h, count in counts.items()
    )


async def _check_storage_without_copy(frame: FrozenFrame) -> None:
    """Stops the replay if it changes storage that cannot be put back."""
    recorded = frame.recorded
    uncopied = [handle for handle in recorded.watched if handle not in recorded.outputs]
    if uncopied and (changed := await changed_by_replay(frame, uncopied)):
        name = quoted_resource(resource_name(recorded.resources[changed[0]])[:80])
        raise ReplayError(
            f"The frame writes to {name}, which its shaders seemed only to read, so no copy was "
            "kept. One replay has changed it: reload the page. With an explicit pipeline layout, "
            "it would be kept."
        )


def resource_name(resource: Resource) -> str:
    """Returns a resource's label, or else words for its kind and size."""
    if not resource.format:
        return resource.label or f"a buffer of {resource.width:,} bytes"
    return resource.label or f"a {resource.format} texture of {resource.width}x{resource.height}"


def extent(resource: Resource) -> tuple[int, str]:
    """Returns how many units of a resource are compared, and their name: words or texels."""
    if not resource.format:
        return resource.width // 4, "words"
    texels = sum(w * h * layers for w, h, layers in map(resource.size, range(resource.levels)))
    return texels * len(aspects(resource.format)), "texels"


async def _count_differing(frame: FrozenFrame, copies: Mapping[int, Ref]) -> dict[int, int]:
    """Returns how much of each resource differs from its copy, for those that differ at all."""
    counts_by_handle = await count_differences(frame, copies)
    return {handle: each.differing for handle, each in counts_by_handle.items() if each.differing}


async def count_differences(
    frame: FrozenFrame,
    copies: Mapping[int, Ref],
    layouts: Mapping[int, dict[int, Layout]] | None = None,
    cells: tuple[int, int] = (1, 1),
) -> dict[int, DifferenceCount]:
    """Returns how each resource differs from its copy, by handle.

    `layouts` has the parts of buffers by offset, and `cells` is the size of the map.
    """
    count = math.prod(cells)
    size = _HEADER.size + 4 * count
    step = -(-size // _COUNTER_BYTES) * _COUNTER_BYTES
    counters = frame.programs.storage(step * max(1, len(copies)))
    prelude = f"const CELLS = vec2u{cells};\n{source_of('difference_count.wgsl')}"
    for slot, (handle, copy) in enumerate(copies.items()):
        resource, pair = frame.recorded.resources[handle], (Ref(handle), copy)
        counter = {"buffer": counters, "offset": slot * step, "size": size}
        if resource.format:
            scan_texture(frame, resource, pair, "differing_texels.wgsl", counter, prelude)
            continue
        # With no map and no layout, all buffers share one program.
        each = -(-resource.width // 4 // count) if count > 1 else 2**32 - 1
        parts = (layouts or {}).get(handle, {})
        words = f"fn type_at(byte: u32) -> i32 {{ var at = byte; {lookup_by_offset(parts)} }}\n"
        words += f"const WORDS_PER_CELL = {each}u;\n"
        placed = count > 1 or bool(parts)
        scan_buffer(
            frame, resource, pair, "differing_words.wgsl", counter, prelude + words, placed=placed
        )
    data = await frame.programs.fetch(counters, step * max(1, len(copies)))
    found = {}
    for handle, at in zip(copies, range(0, len(data), step), strict=False):
        differing, largest, not_finite = _HEADER.unpack_from(data, at)
        own = array("f", data[at + _HEADER.size : at + size])
        found[handle] = DifferenceCount(differing, largest, not_finite, own)
    return found
