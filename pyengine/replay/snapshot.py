"""Copies of buffers and textures, kept on the GPU so that they can be put back."""

from collections.abc import Iterable

from pyengine.engine.commands import Call
from pyengine.gpu.bridge import Js, to_js
from pyengine.gpu.texture import Texture


class Snapshot:
    def __init__(self, device: Js, resources: Iterable[Js]) -> None:
        self._pairs = [(resource, _twin(device, resource)) for resource in resources]

    def saving(self) -> list[Call]:
        return [call for resource, twin in self._pairs for call in _copy(resource, twin)]

    def restoring(self) -> list[Call]:
        return [call for resource, twin in self._pairs for call in _copy(twin, resource)]

    def destroy(self) -> None:
        for _, twin in self._pairs:
            twin.destroy()


def _twin(device: Js, resource: Js) -> Js:
    if isinstance(resource, Texture):
        return Texture(device.createTexture(to_js(dict(resource.descriptor))), resource.descriptor)
    return device.createBuffer(to_js({"size": resource.size, "usage": resource.usage}))


def _copy(source: Js, destination: Js) -> list[Call]:
    if not isinstance(source, Texture):
        # WebGPU copies, and shaders write, whole words only.
        return [("copyBufferToBuffer", (source, 0, destination, 0, source.size // 4 * 4))]
    calls: list[Call] = []
    for level in range(source.mipLevelCount):
        depth = source.depthOrArrayLayers >> (level if source.dimension == "3d" else 0)
        size = [max(1, side) for side in (source.width >> level, source.height >> level, depth)]
        ends = [{"texture": texture, "mipLevel": level} for texture in (source, destination)]
        calls.append(("copyTextureToTexture", tuple(to_js([*ends, size]))))
    return calls
