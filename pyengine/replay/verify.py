"""Proves a replay: the whole frame, replayed, must write the bytes that the source's own did."""

import struct
from collections.abc import Mapping

from pyengine.capture.estimate import Difference
from pyengine.gpu.flags import TextureUsage
from pyengine.replay.executor import Script
from pyengine.replay.frame import ENCODER, Call, Ref, Resource
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.program import aspects, covering, texture_type
from pyengine.replay.snapshot import Snapshot, create_like

# A storage binding starts at a multiple of this.
_COUNTER_BYTES = 256
_CHUNK_BYTES = 2**25
_MOST_WORKGROUPS = 1024
# A race can come out the same way twice.
_SECOND_LOOKS = 3


async def verify(frame: FrozenFrame) -> tuple[Difference, ...]:
    executor, recorded = frame.executor, frame.recorded
    # No shader writes a compressed texture: it holds what was copied or uploaded.
    outputs = {
        h: Ref(own) for h, own in recorded.outputs.items() if recorded.resources[h].block.width == 1
    }
    executor.seek(frame.scripts)
    counts = await _count_differing(frame, outputs)
    unsteady: set[int] = set()
    if counts:
        replayed = Snapshot(executor, {handle: recorded.resources[handle] for handle in counts})
        executor.seek([*frame.scripts, replayed.saving])
        for _ in range(_SECOND_LOOKS):
            executor.seek(frame.scripts)
            unsteady.update(await _count_differing(frame, replayed.twins))
        replayed.close()
    return tuple(
        Difference(
            _name(recorded.resources[h]), count, *_extent(recorded.resources[h]), h in unsteady
        )
        for h, count in counts.items()
    )


def _name(resource: Resource) -> str:
    if not resource.format:
        return resource.label or f"a buffer of {resource.width:,} bytes"
    return resource.label or f"a {resource.format} texture of {resource.width}x{resource.height}"


def _extent(resource: Resource) -> tuple[int, str]:
    if not resource.format:
        return resource.width // 4, "words"
    texels = sum(w * h * layers for w, h, layers in map(resource.size, range(resource.levels)))
    return texels * len(aspects(resource.format)), "texels"


async def _count_differing(frame: FrozenFrame, copies: Mapping[int, Ref]) -> dict[int, int]:
    """By resource, how much of it differs from its copy now, if any of it does."""
    size = _COUNTER_BYTES * max(1, len(copies))
    counters = frame.programs.storage(size)
    for slot, (handle, copy) in enumerate(copies.items()):
        resource = frame.recorded.resources[handle]
        counter = {"buffer": counters, "offset": slot * _COUNTER_BYTES, "size": 4}
        compare = _compare_textures if resource.format else _compare_buffers
        compare(frame, resource, (Ref(handle), copy), counter)
    data = await frame.programs.fetch(counters, size)
    counts = (
        struct.unpack_from("<I", data, slot * _COUNTER_BYTES)[0] for slot in range(len(copies))
    )
    return {handle: count for handle, count in zip(copies, counts, strict=True) if count}


def _compare_buffers(
    frame: FrozenFrame, resource: Resource, pair: tuple[Ref, Ref], counter: object
) -> None:
    """Through copies, as for textures, since a shader may not be allowed to read the originals."""
    whole = resource.width // 4 * 4
    for start in range(0, whole, _CHUNK_BYTES):
        size = min(_CHUNK_BYTES, whole - start)
        scratch = [frame.programs.storage(size) for _ in pair]
        copies = [
            ("copyBufferToBuffer", (a, start, b, 0, size))
            for a, b in zip(pair, scratch, strict=True)
        ]
        bound = [*({"buffer": buffer} for buffer in scratch), counter]
        workgroups = min(_MOST_WORKGROUPS, -(-size // 256))
        count = frame.programs.dispatch("differing_words.wgsl", bound, workgroups)
        frame.executor.run([Script(ENCODER, copies), count])
        for buffer in scratch:
            frame.executor.destroy(buffer)


def _compare_textures(
    frame: FrozenFrame, resource: Resource, pair: tuple[Ref, Ref], counter: object
) -> None:
    executor, programs = frame.executor, frame.programs
    for level in range(resource.levels):
        width, height, layers = resource.size(level)
        flat = Resource("", 0, width, height, format=resource.format, samples=resource.samples)
        scratch = [create_like(executor, flat, TextureUsage.TEXTURE_BINDING) for _ in pair]
        counts = [
            programs.dispatch(
                "differing_texels.wgsl",
                [*(programs.view(texture, aspect) for texture in scratch), counter],
                *covering(width, height),
                prelude=f"alias Source = {texture_type(flat, aspect)};\n"
                f"const SAMPLES = {flat.samples};\n",
            )
            for aspect in aspects(flat.format)
        ]
        scripts = []
        for layer in range(layers):
            place = {"mipLevel": level, "origin": [0, 0, layer]}
            copies: list[Call] = [
                ("copyTextureToTexture", ({"texture": a, **place}, {"texture": b}, [width, height]))
                for a, b in zip(pair, scratch, strict=True)
            ]
            scripts += [Script(ENCODER, copies), *counts]
        executor.run(scripts)
        for texture in scratch:
            executor.destroy(texture)
