"""A forward renderer."""

from typing import Any

from pyengine import BufferUsage, Control, Draw, PassType, Region, RenderPass, Work
from pyengine.gpu.bridge import Js
from pyengine.gpu.texture import View
from pyengine.scenes import kit
from pyengine.scenes.camera import CameraScene
from pyengine.scenes.meshes import SOLID, Meshes
from pyengine.scenes.shadows.models import GROUND, models, shapes

_SAMPLES = 4


class Shadows(CameraScene):
    """A temple at dusk: a shadow map, a multisampled lit pass, bloom and tone mapping."""

    distance, look_at_y, zoom = 17, 2.5, 3.2

    def controls(self) -> list[Control]:
        """Returns the controls for the pillars, the shadow's quality and the bloom."""
        software = self.device.adapter.software
        pillars, most_pillars = (100, 1000) if software else (900, 20_000)
        return [
            Control("pillars", pillars, 0, most_pillars, 10, "Pillars"),
            Control("shadow_size", 512 if software else 2048, 256, 4096, 256, "Shadow map size"),
            Control("shadow_taps", 1 if software else 16, 1, 64, label="Shadow samples"),
            Control("bloom", 3 if software else 4, 1, 6, label="Bloom levels"),
        ]

    def setup(self) -> None:
        """Makes the meshes and models, and the pipelines that cast shadows and shade."""
        super().setup()
        device = self.device
        self._meshes = Meshes(self, shapes(32 if device.adapter.software else 96))
        self._models = models()
        packed = b"".join(model.pack() for model in [*self._models, GROUND])
        self._model_buffer = self.buffer("models", BufferUsage.STORAGE, packed)
        self._compare = device.createSampler(compare="less", magFilter="linear", minFilter="linear")
        module = self.shader("../wgsl/camera.wgsl", "shadows.wgsl")
        biased = {**SOLID, "depthStencil": {**kit.depth_test(), "depthBiasSlopeScale": 2}}
        self._cast = [
            self.render_pipeline(module, None, vertex=entry, **biased)
            for entry in ("cast_model", "cast_pillar")
        ]
        self._light = [
            self._lit(module, "shade", vertex=entry, **SOLID)
            for entry in ("show_model", "show_pillar")
        ]
        self._sky = self._lit(module, "sky", depthStencil=kit.depth_test(write=False))

    def build(self) -> list[Work]:
        """Returns the shadow map's pass, the lit pass and post-processing."""
        values = self.values
        side = int(values["shadow_size"])
        picture = self.new_picture(values["pillars"], values["shadow_taps"], side)
        shadow_map = self.target("shadow map", (side, side), kit.DEPTH_FORMAT)
        return [
            Region("scene", [self._shadow_pass(shadow_map), self._lit_pass(shadow_map, picture)]),
            self.post.region(picture, int(values["bloom"])),
        ]

    def update(self, time_s: float) -> None:
        """Moves the camera around the temple."""
        self.orbit(time_s, yaw=0.55 + time_s * 0.08, pitch=0.21)

    def _shadow_pass(self, shadow_map: View) -> RenderPass:
        descriptor = {"depthStencilAttachment": kit.depth(shadow_map)}
        draws = self._solids(self._cast, ground=False)
        return RenderPass("shadow-map", descriptor, draws, PassType.SHADOW)

    def _lit_pass(self, shadow_map: View, picture: View) -> RenderPass:
        size = picture.width, picture.height
        samples = self.target("samples", size, picture.format, _SAMPLES)
        depth = self.target("depth", size, kit.DEPTH_FORMAT, _SAMPLES)
        descriptor = {
            "colorAttachments": [kit.colour(samples, resolveTarget=picture, storeOp="discard")],
            "depthStencilAttachment": kit.depth(depth, "discard"),
        }
        draws = self._solids(self._light, shadow_map, self._compare, ground=True)
        draws.append(self.draw("sky", self._sky, self.frame))
        return RenderPass("lit", descriptor, draws)

    def _solids(self, pipelines: list[Js], *shadow: Js, ground: bool) -> list[Draw]:
        """A draw for each model, and one instanced draw for all the pillars."""
        for_models, for_pillars = pipelines
        frame, draw = self.frame, self._meshes.draw
        group = self.bind(for_models, frame, self._model_buffer, *shadow)
        draws = [
            draw(model.name, model.shape, for_models, group, first=index)
            for index, model in enumerate(self._models)
        ]
        if count := int(self.values["pillars"]):
            pillar_group = self.bind(for_pillars, frame, None, *shadow)
            draws.append(draw("pillars", "prism", for_pillars, pillar_group, count))
        if ground:
            draws.append(draw(GROUND.name, GROUND.shape, for_models, group, 1, len(self._models)))
        return draws

    def _lit(self, module: Js, fragment: str, **members: Any) -> Js:
        return self.render_pipeline(
            module, fragment, self.post.format, multisample={"count": _SAMPLES}, **members
        )
