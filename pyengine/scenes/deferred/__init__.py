"""A tiled deferred renderer."""

import math
from dataclasses import dataclass
from typing import Any

from pyengine import (
    BufferUsage,
    ComputePass,
    Control,
    Copy,
    Dispatch,
    Draw,
    Region,
    RenderPass,
    Scene,
)
from pyengine.engine.work import Work
from pyengine.gpu.bridge import Js
from pyengine.gpu.texture import View
from pyengine.scenes import kit
from pyengine.scenes.camera import Camera
from pyengine.scenes.meshes import VERTEX_LAYOUT, Lathe, Meshes, sphere
from pyengine.scenes.post import PostProcess

# These five are as in the WGSL files.
_TILE_SIDE = 16
_LIGHT_BYTES = 32
_WORKGROUP_SIZE = 64
_PAWNS = 36
_SPIRES = 14
_G_BUFFER = {"albedo": "rgba8unorm", "normal": "rgb10a2unorm", "distance": "r32float"}
_SOFTWARE_PIXELS = 448 * 252


@dataclass(frozen=True)
class _Targets:
    g_buffer: list[View]
    depth: View
    picture: View
    #: A copy of the picture, since the glass cannot read the texture that it is drawn to.
    backdrop: View


class Deferred(Scene):
    """Lanterns in a courtyard: a G-buffer, compute light culling, lighting, and glass."""

    def controls(self) -> list[Control]:
        lights, most = (32, 256) if self.device.adapter.software else (160, 2048)
        return [
            Control("lights", lights, 1, most, label="Lights"),
            Control("reach", 1, 0.5, 3, 0.25, "Light reach"),
            Control("culling", 1, 0, 1, label="Light culling"),
        ]

    def setup(self) -> None:
        device = self.device
        self._camera = Camera(device, distance=14, look_at_y=0.7, zoom=2.9)
        self._post = PostProcess(self)
        self._meshes = Meshes(device, _shapes(12 if device.adapter.software else 40))
        geometry, culling, shading = (
            kit.shader(self, "../wgsl/camera.wgsl", "lights.wgsl", file)
            for file in ("geometry.wgsl", "culling.wgsl", "shading.wgsl")
        )
        solid: dict[str, Any] = {"buffers": [VERTEX_LAYOUT], "primitive": {"cullMode": "back"}}
        self._solids = {
            shape: kit.render_pipeline(
                device,
                geometry,
                "paving" if shape == "ground" else "plain",
                *_G_BUFFER.values(),
                vertex=shape,
                depthStencil=kit.depth_test(),
                **solid,
            )
            for shape in ("pawn", "spire", "dais", "ground")
        }
        self._kernels = {
            entry: kit.compute_pipeline(device, culling, entry)
            for entry in ("move_lights", "tile_depths", "cull_lights")
        }
        format = self._post.format
        self._lighting = kit.render_pipeline(device, shading, "lighting", format)
        self._glass = kit.render_pipeline(
            device,
            shading,
            "glass",
            format,
            vertex="orb",
            depthStencil=kit.depth_test(),
            **solid,
        )
        self._lanterns = kit.render_pipeline(
            device, shading, "flame", format, vertex="lantern", depthStencil=kit.depth_test()
        )

    def build(self) -> list[Work]:
        device, values = self.device, self.values
        size = kit.render_size(self, _SOFTWARE_PIXELS)
        count = int(values["lights"])
        self._camera.configure(size, [count, values["reach"], values["culling"]])
        targets = _Targets(
            [kit.target(device, name, size, format) for name, format in _G_BUFFER.items()],
            kit.target(device, "depth", size, kit.DEPTH_FORMAT),
            kit.target(device, "picture", size, self._post.format),
            kit.target(device, "backdrop", size, self._post.format),
        )
        tiles = math.ceil(size[0] / _TILE_SIDE) * math.ceil(size[1] / _TILE_SIDE)
        words = tiles * math.ceil(count / 32)
        lights = kit.buffer(device, "lights", BufferUsage.STORAGE, count * _LIGHT_BYTES)
        ranges = kit.buffer(device, "tile depths", BufferUsage.STORAGE, tiles * 8)
        masks = kit.buffer(device, "tile lights", BufferUsage.STORAGE, words * 4)
        culling = [
            self._compute("move_lights", count, lights),
            self._compute("tile_depths", tiles, None, targets.g_buffer[-1], ranges),
            self._compute("cull_lights", words, lights, None, ranges, masks),
        ]
        lighting = self._lighting_pass(targets, lights, masks)
        return [
            Region("opaque", [self._geometry_pass(targets), Region("culling", culling), lighting]),
            Region("transparent", self._forward_work(targets, lights, count)),
            self._post.region(targets.picture, bloom_levels=3),
        ]

    def update(self, time_s: float) -> None:
        self._camera.orbit(time_s, yaw=0.4 - time_s * 0.06, pitch=0.42)

    def _group(self, pipeline: Js, *resources: Js) -> Js:
        return kit.bind(self.device, pipeline, self._camera.buffer, *resources)

    def _geometry_pass(self, targets: _Targets) -> RenderPass:
        amounts = {"pawn": _PAWNS, "spire": _SPIRES}
        draws = [
            self._meshes.draw(shape, shape, pipeline, self._group(pipeline), amounts.get(shape, 1))
            for shape, pipeline in self._solids.items()
        ]
        descriptor = {
            "colorAttachments": [kit.colour(view) for view in targets.g_buffer],
            "depthStencilAttachment": kit.depth(targets.depth),
        }
        return RenderPass("g-buffer", descriptor, draws)

    def _compute(self, entry: str, threads: int, *resources: Js) -> ComputePass:
        pipeline, name = self._kernels[entry], entry.replace("_", "-")
        groups = [self._group(pipeline, *resources)]
        workgroups = math.ceil(threads / _WORKGROUP_SIZE)
        return ComputePass(name, [Dispatch(pipeline, workgroups, name=name, bind_groups=groups)])

    def _lighting_pass(self, targets: _Targets, lights: Js, masks: Js) -> RenderPass:
        group = self._group(self._lighting, lights, masks, *targets.g_buffer)
        draw = Draw(self._lighting, name="lighting", bind_groups=[group])
        return RenderPass("lighting", {"colorAttachments": [kit.colour(targets.picture)]}, [draw])

    def _forward_work(self, targets: _Targets, lights: Js, count: int) -> list[Work]:
        picture, backdrop = targets.picture, targets.backdrop
        ends = [{"texture": picture.texture}, {"texture": backdrop.texture}]
        copy = Copy(
            "copy-backdrop", "copyTextureToTexture", [*ends, [picture.width, picture.height]]
        )
        glass = self._group(self._glass, *[None] * 5, backdrop, self._post.sampler)
        lanterns = self._group(self._lanterns, lights)
        draws = [
            self._meshes.draw("orb", "orb", self._glass, glass),
            Draw(self._lanterns, 6 * count, name="lanterns", bind_groups=[lanterns]),
        ]
        descriptor = {
            "colorAttachments": [kit.colour(picture, keep=True)],
            "depthStencilAttachment": {**kit.depth(targets.depth), "depthLoadOp": "load"},
        }
        return [copy, RenderPass("glass", descriptor, draws)]


def _shapes(sides: int) -> dict[str, Lathe]:
    spire = [(0.42, 0), (0.42, 0.15), (0.3, 0.22), (0.18, 1.9), (0, 2.25)]
    dais = [(2, 0), (2, 0.15), (1.5, 0.15), (1.5, 0.3), (0.7, 0.3), (0.5, 0.6), (0, 0.6)]
    return {
        "pawn": sphere(sides),
        "spire": Lathe(spire, 4, faceted=True),
        "dais": Lathe(dais, sides * 2),
        "ground": Lathe([(40, 0), (0, 0)], 8),
        "orb": sphere(sides * 3),
    }
