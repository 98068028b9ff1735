"""A particle system."""

import math

from pyengine import BufferUsage, ComputePass, Control, Dispatch, Draw, Region, RenderPass, Scene
from pyengine.engine.work import Work
from pyengine.gpu.bridge import Js
from pyengine.gpu.texture import View
from pyengine.scenes import kit
from pyengine.scenes.camera import Camera
from pyengine.scenes.post import PostProcess

# These three are as in the WGSL files.
_PARTICLE_BYTES = 32
_WORKGROUP_SIZE = 64
_SPRITES_PER_INSTANCE = 250
_STARS = 500
_SOFTWARE_PIXELS = 512 * 288


class Particles(Scene):
    """A galaxy of sparks: a compute simulation, then one instanced and blended draw."""

    def controls(self) -> list[Control]:
        software = self.device.adapter.software
        count, most = (12, 100) if software else (200, 2000)
        return [
            Control("thousands", count, 1, most, label="Particles (thousands)"),
            Control("turbulence", 4, 0, 32, label="Turbulence waves"),
            Control("size", 1, 0.5, 4, 0.25, "Spark size"),
        ]

    def setup(self) -> None:
        device = self.device
        self._camera = Camera(device, distance=15, look_at_y=-0.9, zoom=2.7)
        self._post = PostProcess(self, packed=False)
        module = kit.shader(self, "../wgsl/camera.wgsl", "simulate.wgsl", "sprites.wgsl")
        self._simulate = kit.compute_pipeline(device, module, "simulate")
        self._sparks, self._stars, self._core = (
            kit.render_pipeline(
                device, module, fragment, self._post.format, vertex=vertex, blend=kit.ADDITIVE
            )
            for vertex, fragment in (("spark", "soft_dot"), ("star", "soft_dot"), ("core", "halo"))
        )

    def build(self) -> list[Work]:
        device, values = self.device, self.values
        size = kit.render_size(self, _SOFTWARE_PIXELS)
        count = int(values["thousands"]) * 1000
        self._camera.configure(size, [count, values["turbulence"], values["size"]])
        particles = kit.buffer(device, "particles", BufferUsage.STORAGE, count * _PARTICLE_BYTES)
        picture = kit.target(device, "picture", size, self._post.format)
        group = kit.bind(device, self._simulate, self._camera.buffer, particles)
        workgroups = math.ceil(count / _WORKGROUP_SIZE)
        step = Dispatch(self._simulate, workgroups, name="simulate", bind_groups=[group])
        sprites = self._sprite_pass(particles, count, picture)
        galaxy = Region("galaxy", [ComputePass("simulate", [step]), sprites])
        return [galaxy, self._post.region(picture, bloom_levels=3)]

    def update(self, time_s: float) -> None:
        self._camera.orbit(time_s, yaw=time_s * 0.03, pitch=0.52 + 0.1 * math.sin(time_s * 0.2))

    def _sprite_pass(self, particles: Js, count: int, picture: View) -> RenderPass:
        device, frame = self.device, self._camera.buffer
        stars, core = (kit.bind(device, pipeline, frame) for pipeline in (self._stars, self._core))
        sparks = Draw(
            self._sparks,
            3 * _SPRITES_PER_INSTANCE,
            name="sparks",
            instances=count // _SPRITES_PER_INSTANCE,
            bind_groups=[kit.bind(device, self._sparks, frame, None, particles)],
        )
        draws = [
            Draw(self._stars, 3 * _STARS, name="stars", bind_groups=[stars]),
            Draw(self._core, 6, name="core", bind_groups=[core]),
            sparks,
        ]
        background = kit.colour(picture, clearValue=[0.004, 0.006, 0.018, 1])
        return RenderPass("sprites", {"colorAttachments": [background]}, draws)
