"""A ray marcher."""

from pyengine import Control, Draw, Region, RenderPass, Scene
from pyengine.engine.work import Work
from pyengine.scenes import kit
from pyengine.scenes.camera import Camera
from pyengine.scenes.post import PostProcess

_SOFTWARE_PIXELS = 480 * 270


class Raymarch(Scene):
    """A carved orb, marched in one draw: the sky is nearly free, and the orb's edges are not."""

    def controls(self) -> list[Control]:
        software = self.device.adapter.software
        return [
            Control("steps", 32 if software else 64, 8, 256, 8, "Steps a ray"),
            Control("detail", 1, 1, 4, label="Layers of carving"),
            Control("reflections", 0 if software else 1, 0, 1, label="Reflection in the floor"),
            Control("rays", 1 if software else 3, 1, 8, label="Rays a pixel"),
        ]

    def setup(self) -> None:
        self._camera = Camera(self.device, distance=7.5, look_at_y=1.2, zoom=3.1)
        self._post = PostProcess(self)
        module = kit.shader(self, "../wgsl/camera.wgsl", "raymarch.wgsl")
        self._march = kit.render_pipeline(self.device, module, "raymarch", self._post.format)

    def build(self) -> list[Work]:
        size = kit.render_size(self, _SOFTWARE_PIXELS)
        names = ("steps", "detail", "reflections", "rays")
        self._camera.configure(size, [self.values[name] for name in names])
        picture = kit.target(self.device, "picture", size, self._post.format)
        group = kit.bind(self.device, self._march, self._camera.buffer)
        draw = Draw(self._march, name="march", bind_groups=[group])
        march = RenderPass("march", {"colorAttachments": [kit.colour(picture)]}, [draw])
        return [Region("scene", [march]), self._post.region(picture, bloom_levels=3)]

    def update(self, time_s: float) -> None:
        self._camera.orbit(time_s, yaw=time_s * 0.12, pitch=0.13)
