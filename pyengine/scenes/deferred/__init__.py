"""A tiled deferred renderer."""

import math

from pyengine import BufferUsage, ComputePass, Control, Copy, Region, RenderPass, Work
from pyengine.gpu.bridge import Js
from pyengine.gpu.texture import View
from pyengine.scenes import kit
from pyengine.scenes.camera import CameraScene
from pyengine.scenes.meshes import SOLID, Lathe, Meshes, sphere

# These five are as in the WGSL files.
_TILE_SIDE = 16
_LIGHT_BYTES = 32
_WORKGROUP_SIZE = 64
_PAWNS = 36
_SPIRES = 14
_G_BUFFER = {"albedo": "rgba8unorm", "normal": "rgb10a2unorm", "distance": "r32float"}


class Deferred(CameraScene):
    """Lanterns in a courtyard: a G-buffer, compute light culling, lighting, and glass."""

    distance, look_at_y, zoom = 14, 0.7, 2.9
    software_pixels = 448 * 252

    def controls(self) -> list[Control]:
        """Returns the controls for the lights: their number, their reach and their culling."""
        lights, most = (32, 256) if self.device.adapter.software else (160, 2048)
        return [
            Control("lights", lights, 1, most, label="Lights"),
            Control("reach", 1, 0.5, 3, 0.25, "Light reach"),
            Control("culling", 1, 0, 1, label="Light culling"),
        ]

    def setup(self) -> None:
        """Makes the meshes, and the pipelines for geometry, culling and shading."""
        super().setup()
        self._meshes = Meshes(self, _shapes(12 if self.device.adapter.software else 40))
        geometry, culling, shading = (
            self.shader("../wgsl/camera.wgsl", "lights.wgsl", file)
            for file in ("geometry.wgsl", "culling.wgsl", "shading.wgsl")
        )
        fragments = {"pawn": "plain", "spire": "plain", "dais": "plain", "ground": "paving"}
        self._solids = {
            shape: self.render_pipeline(geometry, entry, *_G_BUFFER.values(), vertex=shape, **SOLID)
            for shape, entry in fragments.items()
        }
        self._kernels = {
            entry: self.compute_pipeline(culling, entry)
            for entry in ("move_lights", "tile_depths", "cull_lights")
        }
        format = self.post.format
        self._lighting = self.render_pipeline(shading, "lighting", format)
        self._glass = self.render_pipeline(shading, "glass", format, vertex="orb", **SOLID)
        self._lanterns = self.render_pipeline(
            shading, "flame", format, vertex="lantern", depthStencil=kit.depth_test()
        )

    def build(self) -> list[Work]:
        """Returns the G-buffer, culling, lighting, glass and post-processing passes."""
        count = int(self.values["lights"])
        picture = self.new_picture(count, self.values["reach"], self.values["culling"])
        size = picture.width, picture.height
        g_buffer = [self.target(name, size, format) for name, format in _G_BUFFER.items()]
        depth = self.target("depth", size, kit.DEPTH_FORMAT)
        tiles = math.ceil(size[0] / _TILE_SIDE) * math.ceil(size[1] / _TILE_SIDE)
        words = tiles * math.ceil(count / 32)
        lights = self.buffer("lights", BufferUsage.STORAGE, count * _LIGHT_BYTES)
        ranges = self.buffer("tile depths", BufferUsage.STORAGE, tiles * 8)
        masks = self.buffer("tile lights", BufferUsage.STORAGE, words * 4)
        culling = [
            self._compute("move_lights", count, lights),
            self._compute("tile_depths", tiles, None, g_buffer[-1], ranges),
            self._compute("cull_lights", words, lights, None, ranges, masks),
        ]
        inputs = (self.frame, lights, masks, *g_buffer)
        lighting = self.screen_pass("lighting", self._lighting, picture, *inputs)
        geometry = self._geometry_pass(g_buffer, depth)
        return [
            Region("opaque", [geometry, Region("culling", culling), lighting]),
            Region("transparent", self._forward_work(picture, depth, lights, count)),
            self.post.region(picture, bloom_levels=3),
        ]

    def update(self, time_s: float) -> None:
        """Moves the camera around the courtyard."""
        self.orbit(time_s, yaw=0.4 - time_s * 0.06, pitch=0.42)

    def _geometry_pass(self, g_buffer: list[View], depth: View) -> RenderPass:
        amounts = {"pawn": _PAWNS, "spire": _SPIRES}
        draws = [
            self._meshes.draw(
                shape, shape, solid, self.bind(solid, self.frame), amounts.get(shape, 1)
            )
            for shape, solid in self._solids.items()
        ]
        descriptor = {
            "colorAttachments": [kit.colour(view) for view in g_buffer],
            "depthStencilAttachment": kit.depth(depth),
        }
        return RenderPass("g-buffer", descriptor, draws)

    def _compute(self, entry: str, threads: int, *resources: Js) -> ComputePass:
        pipeline, name = self._kernels[entry], entry.replace("_", "-")
        workgroups = math.ceil(threads / _WORKGROUP_SIZE)
        return self.compute_pass(name, pipeline, workgroups, self.frame, *resources)

    def _forward_work(self, picture: View, depth: View, lights: Js, count: int) -> list[Work]:
        size = picture.width, picture.height
        # A copy of the picture, since the glass cannot read the texture that it is drawn to.
        backdrop = self.target("backdrop", size, picture.format)
        ends = [{"texture": picture.texture}, {"texture": backdrop.texture}]
        copy = Copy("copy-backdrop", "copyTextureToTexture", [*ends, list(size)])
        glass = self.bind(self._glass, self.frame, *[None] * 5, backdrop, self.post.sampler)
        draws = [
            self._meshes.draw("orb", "orb", self._glass, glass),
            self.draw("lanterns", self._lanterns, self.frame, lights, count=6 * count),
        ]
        descriptor = {
            "colorAttachments": [kit.colour(picture, keep=True)],
            "depthStencilAttachment": {**kit.depth(depth), "depthLoadOp": "load"},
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
