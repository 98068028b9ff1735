"""A ray marcher."""

from pyengine import Control, Region, Work
from pyengine.scenes.camera import CameraScene


class Raymarch(CameraScene):
    """A carved orb, marched in one draw: the sky is nearly free, and the orb's edges are not."""

    distance, look_at_y, zoom = 7.5, 1.2, 3.1

    def controls(self) -> list[Control]:
        """Returns the controls for steps, detail, reflections and rays a pixel."""
        software = self.device.adapter.software
        return [
            Control("steps", 32 if software else 64, 8, 256, 8, "Steps a ray"),
            Control("detail", 1, 1, 4, label="Layers of carving"),
            Control("reflections", 0 if software else 1, 0, 1, label="Reflection in the floor"),
            Control("rays", 1 if software else 3, 1, 8, label="Rays a pixel"),
        ]

    def setup(self) -> None:
        """Makes the ray marcher's pipeline."""
        super().setup()
        module = self.shader("../wgsl/camera.wgsl", "raymarch.wgsl")
        self._march = self.render_pipeline(module, "raymarch", self.post.format)

    def build(self) -> list[Work]:
        """Returns one full-screen pass, and then post-processing."""
        names = ("steps", "detail", "reflections", "rays")
        picture = self.new_picture(*(self.values[name] for name in names))
        march = self.screen_pass("march", self._march, picture, self.frame)
        return [Region("scene", [march]), self.post.region(picture, bloom_levels=3)]

    def update(self, time_s: float) -> None:
        """Moves the camera around the orb."""
        self.orbit(time_s, yaw=time_s * 0.12, pitch=0.13)
