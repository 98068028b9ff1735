"""Short forms of the descriptors that the demo scenes repeat."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from pyengine import BufferUsage, Scene, TextureUsage
from pyengine.gpu.bridge import Js
from pyengine.gpu.device import Device
from pyengine.gpu.texture import Screen, View

DEPTH_FORMAT = "depth32float"
_ADD = {"srcFactor": "one", "dstFactor": "one"}
ADDITIVE = {"color": _ADD, "alpha": _ADD}


def shader(scene: Scene, *files: str) -> Js:
    """A shader module from `files`, after the WGSL that every scene shares."""
    return scene.shader("../wgsl/common.wgsl", "../wgsl/full_screen.wgsl", *files)


def buffer(device: Device, label: str, usage: int, data: bytes | int) -> Js:
    """A buffer that holds `data`, or that many zero bytes."""
    size = data if isinstance(data, int) else len(data)
    made = device.createBuffer(label=label, size=size, usage=usage | BufferUsage.COPY_DST)
    if isinstance(data, bytes):
        device.queue.writeBuffer(made, 0, data)
    return made


def target(
    device: Device, label: str, size: tuple[int, int], format: str, samples: int = 1
) -> View:
    """The view of a new texture that passes can draw to and shaders can read."""
    usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING
    return device.createTexture(
        label=label, size=list(size), format=format, sampleCount=samples, usage=usage
    ).createView()


def bind(device: Device, pipeline: Js, *resources: Js) -> Js:
    """Group 0 of `pipeline`, with bindings numbered from 0. None skips a number."""
    entries = [
        {"binding": index, "resource": _resource(resource)}
        for index, resource in enumerate(resources)
        if resource is not None
    ]
    return device.createBindGroup(layout=pipeline.getBindGroupLayout(0), entries=entries)


def _resource(resource: Js) -> Js:
    # Older browsers take a buffer only inside a GPUBufferBinding.
    return {"buffer": resource} if hasattr(resource, "mapState") else resource


def colour(view: View | Screen, *, keep: bool = False, **members: Any) -> dict[str, Any]:
    """A colour attachment, which starts black unless it is to `keep` what the view holds."""
    load = {"loadOp": "load"} if keep else {"loadOp": "clear", "clearValue": [0, 0, 0, 1]}
    return {"view": view, "storeOp": "store", **load, **members}


def depth(view: View, store: str = "store") -> dict[str, Any]:
    return {"view": view, "depthLoadOp": "clear", "depthClearValue": 1, "depthStoreOp": store}


def depth_test(*, write: bool = True) -> dict[str, Any]:
    return {"format": DEPTH_FORMAT, "depthWriteEnabled": write, "depthCompare": "less-equal"}


def compute_pipeline(device: Device, module: Js, entry: str) -> Js:
    return device.createComputePipeline(
        label=entry, layout="auto", compute={"module": module, "entryPoint": entry}
    )


def render_pipeline(
    device: Device,
    module: Js,
    fragment: str,
    *formats: str,
    vertex: str = "full_screen",
    buffers: Sequence[Any] = (),
    blend: Any = None,
    constants: Mapping[str, float] | None = None,
    **members: Any,
) -> Js:
    """A pipeline from two entry points of `module`. `members` join its descriptor."""
    targets = [{"format": format, **({"blend": blend} if blend else {})} for format in formats]
    return device.createRenderPipeline(
        label=fragment,
        layout="auto",
        vertex={"module": module, "entryPoint": vertex, "buffers": list(buffers)},
        fragment={
            "module": module,
            "entryPoint": fragment,
            "targets": targets,
            "constants": dict(constants or {}),
        },
        **members,
    )


def render_size(scene: Scene, software_pixels: int) -> tuple[int, int]:
    """The canvas size, shrunk on a software adapter to `software_pixels` at most."""
    width, height = scene.screen.width, scene.screen.height
    if not scene.device.adapter.software:
        return width, height
    scale = min(1, math.sqrt(software_pixels / (width * height)))
    return max(1, int(width * scale)), max(1, int(height * scale))
