"""A particle system."""

import math

from pyengine import BufferUsage, Control, Region, RenderPass, Work
from pyengine.gpu.bridge import Js
from pyengine.gpu.texture import View
from pyengine.scenes import kit
from pyengine.scenes.camera import CameraScene

# These three are as in the WGSL files.
_PARTICLE_BYTES = 32
_WORKGROUP_SIZE = 64
_SPRITES_PER_INSTANCE = 250
_STARS = 500


class Particles(CameraScene):
    """A galaxy of sparks: a compute simulation, then one instanced and blended draw."""

    distance, look_at_y, zoom = 15, -0.9, 2.7
    software_pixels = 512 * 288
    packed = False

    def controls(self) -> list[Control]:
        """Returns the controls for the particles' number, turbulence and size."""
        software = self.device.adapter.software
        count, most = (12, 100) if software else (200, 2000)
        return [
            Control("thousands", count, 1, most, label="Particles (thousands)"),
            Control("turbulence", 4, 0, 32, label="Turbulence waves"),
            Control("size", 1, 0.5, 4, 0.25, "Spark size"),
        ]

    def setup(self) -> None:
        """Makes the simulation's pipeline, and those for sparks, stars and the core."""
        super().setup()
        module = self.shader("../wgsl/camera.wgsl", "simulate.wgsl", "sprites.wgsl")
        self._simulate = self.compute_pipeline(module, "simulate")
        self._sparks, self._stars, self._core = (
            self.render_pipeline(
                module, fragment, self.post.format, vertex=vertex, blend=kit.ADDITIVE
            )
            for vertex, fragment in (("spark", "soft_dot"), ("star", "soft_dot"), ("core", "halo"))
        )

    def build(self) -> list[Work]:
        """Returns the simulation, sprite and post-processing passes."""
        count = int(self.values["thousands"]) * 1000
        picture = self.new_picture(count, self.values["turbulence"], self.values["size"])
        particles = self.buffer("particles", BufferUsage.STORAGE, count * _PARTICLE_BYTES)
        workgroups = math.ceil(count / _WORKGROUP_SIZE)
        step = self.compute_pass("simulate", self._simulate, workgroups, self.frame, particles)
        galaxy = Region("galaxy", [step, self._sprite_pass(particles, count, picture)])
        return [galaxy, self.post.region(picture, bloom_levels=3)]

    def update(self, time_s: float) -> None:
        """Moves the camera around the galaxy."""
        self.orbit(time_s, yaw=time_s * 0.03, pitch=0.52 + 0.1 * math.sin(time_s * 0.2))

    def _sprite_pass(self, particles: Js, count: int, picture: View) -> RenderPass:
        sparks = {"count": 3 * _SPRITES_PER_INSTANCE, "instances": count // _SPRITES_PER_INSTANCE}
        draws = [
            self.draw("stars", self._stars, self.frame, count=3 * _STARS),
            self.draw("core", self._core, self.frame, count=6),
            self.draw("sparks", self._sparks, self.frame, None, particles, **sparks),
        ]
        background = kit.colour(picture, clearValue=[0.004, 0.006, 0.018, 1])
        return RenderPass("sprites", {"colorAttachments": [background]}, draws)
