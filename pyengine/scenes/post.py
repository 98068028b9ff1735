"""The end of a demo scene's frame: bloom, tone mapping, and scaling up to the canvas."""

from pyengine import PassType, Region, RenderPass, Work
from pyengine.gpu.bridge import Js
from pyengine.gpu.texture import Screen, View
from pyengine.scenes import kit

_BLOOM_FORMAT = "rgba16float"
_MIX = {"color": {"srcFactor": "src-alpha", "dstFactor": "one-minus-src-alpha"}, "alpha": {}}


class PostProcess:
    """The pipelines for bloom, tone mapping and upscaling, and the passes that use them."""

    def __init__(self, scene: kit.DemoScene, *, packed: bool) -> None:
        self._scene = scene
        device, screen = scene.device, scene.screen
        #: The format for the picture that the scene draws.
        self.format = "rgba8unorm" if packed and device.adapter.software else "rgba16float"
        module = scene.shader("../wgsl/post.wgsl")
        constants = {"PACKED": int(packed)}
        self._bright = scene.render_pipeline(module, "bright", _BLOOM_FORMAT, constants=constants)
        self._down = scene.render_pipeline(module, "down", _BLOOM_FORMAT)
        self._up = scene.render_pipeline(module, "up", _BLOOM_FORMAT, blend=_MIX)
        self._tone_map = scene.render_pipeline(
            module, "tone_map", screen.format, constants=constants
        )
        self._upscale = scene.render_pipeline(module, "upscale", screen.format)
        self.sampler = device.createSampler(magFilter="linear", minFilter="linear")

    def region(self, picture: View, bloom_levels: int) -> Region:
        """The passes that take `picture` to the screen."""
        shrink = 2 if self._scene.device.adapter.software else 1
        levels = [
            self._scene.target(f"bloom {n + 1}", _halved(picture, shrink + n), _BLOOM_FORMAT)
            for n in range(bloom_levels)
        ]
        bloom = [self._pass("bloom-bright", self._bright, levels[0], picture)]
        for n in range(1, bloom_levels):
            bloom.append(self._pass(f"bloom-down-{n}", self._down, levels[n], levels[n - 1]))
        for n in reversed(range(1, bloom_levels)):
            bloom.append(self._pass(f"bloom-up-{n}", self._up, levels[n - 1], levels[n]))
        return Region("post-process", [Region("bloom", bloom), *self._show(picture, levels[0])])

    def _show(self, picture: View, bloom: View) -> list[Work]:
        size, screen = (picture.width, picture.height), self._scene.screen
        if size == (screen.width, screen.height):
            return [self._pass("tone-map", self._tone_map, screen, picture, bloom)]
        # Only the cheapest possible pass runs at the size of the canvas.
        small = self._scene.target("tone-mapped", size, screen.format)
        return [
            self._pass("tone-map", self._tone_map, small, picture, bloom),
            self._pass("upscale", self._upscale, screen, small),
        ]

    def _pass(self, name: str, pipeline: Js, output: View | Screen, *inputs: View) -> RenderPass:
        attachment = kit.colour(output, keep=pipeline is self._up)
        draw = self._scene.draw(name, pipeline, self.sampler, *inputs)
        return RenderPass(name, {"colorAttachments": [attachment]}, [draw], PassType.POST_PROCESS)


def _halved(view: View, times: int) -> tuple[int, int]:
    return max(1, view.width >> times), max(1, view.height >> times)
