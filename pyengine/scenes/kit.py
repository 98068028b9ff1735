"""Short forms of the descriptors that the demo scenes repeat."""

from collections.abc import Mapping, Sequence
from typing import Any

from pyengine import BufferUsage, ComputePass, Dispatch, Draw, RenderPass, Scene, TextureUsage
from pyengine.gpu.bridge import Js
from pyengine.gpu.texture import Screen, View

DEPTH_FORMAT = "depth32float"
_ADD = {"srcFactor": "one", "dstFactor": "one"}
ADDITIVE = {"color": _ADD, "alpha": _ADD}


class DemoScene(Scene):
    """A scene with short methods that make buffers, targets, pipelines and passes."""

    def shader(self, *files: str) -> Js:
        """A shader module from `files`, after the WGSL that every scene shares."""
        return super().shader("../wgsl/common.wgsl", "../wgsl/full_screen.wgsl", *files)

    def buffer(self, label: str, usage: int, data: bytes | int) -> Js:
        """A buffer that holds `data`, or that many zero bytes."""
        size = data if isinstance(data, int) else len(data)
        made = self.device.createBuffer(label=label, size=size, usage=usage | BufferUsage.COPY_DST)
        if isinstance(data, bytes):
            self.device.queue.writeBuffer(made, 0, data)
        return made

    def target(self, label: str, size: tuple[int, int], format: str, samples: int = 1) -> View:
        """The view of a new texture that passes can draw to and shaders can read."""
        usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING
        return self.device.createTexture(
            label=label, size=list(size), format=format, sampleCount=samples, usage=usage
        ).createView()

    def bind(self, pipeline: Js, *resources: Js) -> Js:
        """Group 0 of `pipeline`, with bindings numbered from 0. None skips a number."""
        entries = [
            {"binding": index, "resource": _resource(resource)}
            for index, resource in enumerate(resources)
            if resource is not None
        ]
        return self.device.createBindGroup(layout=pipeline.getBindGroupLayout(0), entries=entries)

    def compute_pipeline(self, module: Js, entry: str) -> Js:
        """Returns a pipeline with an automatic layout, labelled with its entry point."""
        return self.device.createComputePipeline(
            label=entry, layout="auto", compute={"module": module, "entryPoint": entry}
        )

    def render_pipeline(
        self,
        module: Js,
        fragment: str | None,
        *formats: str,
        vertex: str = "full_screen",
        buffers: Sequence[Any] = (),
        blend: Any = None,
        constants: Mapping[str, float] | None = None,
        **members: Any,
    ) -> Js:
        """A pipeline from entry points of `module`. `members` join its descriptor."""
        targets = [{"format": format, **({"blend": blend} if blend else {})} for format in formats]
        stage = {"module": module, "entryPoint": fragment, "constants": dict(constants or {})}
        return self.device.createRenderPipeline(
            label=fragment or vertex,
            layout="auto",
            vertex={"module": module, "entryPoint": vertex, "buffers": list(buffers)},
            fragment={**stage, "targets": targets} if fragment else None,
            **members,
        )

    def draw(self, name: str, pipeline: Js, *resources: Js, **members: Any) -> Draw:
        """Returns a draw that binds `resources` as group 0. `members` go to `Draw`."""
        return Draw(pipeline, name=name, bind_groups=[self.bind(pipeline, *resources)], **members)

    def screen_pass(self, name: str, pipeline: Js, output: View, *resources: Js) -> RenderPass:
        """Returns a pass that draws one triangle over the whole of `output`."""
        draw = self.draw(name, pipeline, *resources)
        return RenderPass(name, {"colorAttachments": [colour(output)]}, [draw])

    def compute_pass(self, name: str, pipeline: Js, workgroups: int, *resources: Js) -> ComputePass:
        """Returns a pass with one dispatch, which binds `resources` as group 0."""
        groups = [self.bind(pipeline, *resources)]
        return ComputePass(name, [Dispatch(pipeline, workgroups, name=name, bind_groups=groups)])


def _resource(resource: Js) -> Js:
    # Older browsers take a buffer only inside a GPUBufferBinding.
    return {"buffer": resource} if hasattr(resource, "mapState") else resource


def colour(view: View | Screen, *, keep: bool = False, **members: Any) -> dict[str, Any]:
    """A colour attachment, which starts black unless it is to `keep` what the view holds."""
    load = {"loadOp": "load"} if keep else {"loadOp": "clear", "clearValue": [0, 0, 0, 1]}
    return {"view": view, "storeOp": "store", **load, **members}


def depth(view: View, store: str = "store") -> dict[str, Any]:
    """Returns a depth attachment that is cleared to the far plane."""
    return {"view": view, "depthLoadOp": "clear", "depthClearValue": 1, "depthStoreOp": store}


def depth_test(*, write: bool = True) -> dict[str, Any]:
    """Returns a pipeline's `depthStencil` member for the usual less-or-equal test."""
    return {"format": DEPTH_FORMAT, "depthWriteEnabled": write, "depthCompare": "less-equal"}
