"""The known costs that the `calibration` scene lacks: statements, a hidden draw and kernels."""

import struct

from pyengine import BufferUsage, ComputePass, Control, Dispatch, Draw, RenderPass, Scene, Work
from pyengine.scenes import kit

# As in known_costs.wgsl.
_WORKGROUP_BYTES = 128 * 16
#: By whether the adapter is software: the rounds of a unit, a draw's width and height, and the
#: workgroups of a loop and of the copy, which has to outgrow the caches.
_SIZES = {False: (40, None, 4096, 32_768), True: (8, (0, 0, 128, 96), 96, 2048)}


class KnownCosts(kit.DemoScene):
    """Each control adds the passes for one kind of check."""

    def controls(self) -> list[Control]:
        """Returns a switch for each kind of work. All are off."""
        return [Control(name, 0, 0, 1) for name in ("statements", "hidden", "kernels", "copy")]

    def setup(self) -> None:
        """Chooses the amounts of work for this adapter."""
        rounds, self._area, self._loops, self._copies = _SIZES[self.device.adapter.software]
        self._module = Scene.shader(self, "known_costs.wgsl")
        self._rounds = self.buffer("rounds", BufferUsage.UNIFORM, struct.pack("<I", rounds))

    def build(self) -> list[Work]:
        """Returns the passes that are switched on."""
        passes: list[Work] = []
        if self.values["statements"]:
            passes += [self._drawing("statements", "heavy"), self._drawing("overlay", "light")]
        if self.values["hidden"]:
            passes += [self._drawing("covered", "heavy", "light"), self._drawing("bare", "light")]
        if self.values["kernels"]:
            passes.append(self._kernels())
        if self.values["copy"]:
            passes.append(self._copy())
        return passes

    def _drawing(self, name: str, *shaders: str) -> RenderPass:
        """Returns a pass in which each opaque draw hides those before it."""
        draws: list[Draw] = []
        for layer, shader in enumerate(shaders):
            pipeline = self.render_pipeline(
                self._module,
                shader,
                self.screen.format,
                vertex="cover",
                depthStencil=kit.depth_test(),
            )
            place = {"first_instance": layer, "scissor": self._area}
            draws.append(self.draw(shader, pipeline, self._rounds, **place))
        depth = self.target("depth", (self.screen.width, self.screen.height), kit.DEPTH_FORMAT)
        targets = {
            "colorAttachments": [kit.colour(self.screen, keep=True)],
            "depthStencilAttachment": kit.depth(depth, "discard"),
        }
        return RenderPass(name, targets, draws)

    def _kernels(self) -> ComputePass:
        # They all write one buffer, which keeps the GPU from running them side by side.
        output = self.buffer("output", BufferUsage.STORAGE, self._loops * _WORKGROUP_BYTES)
        dispatches = []
        for name in ("medium", "large", "small"):
            pipeline = self.compute_pipeline(self._module, name)
            groups = [self.bind(pipeline, self._rounds, output)]
            dispatches.append(Dispatch(pipeline, self._loops, name=name, bind_groups=groups))
        return ComputePass("kernels", dispatches)

    def _copy(self) -> ComputePass:
        size = self._copies * _WORKGROUP_BYTES
        buffers = [self.buffer(label, BufferUsage.STORAGE, size) for label in ("output", "input")]
        pipeline = self.compute_pipeline(self._module, "copy")
        return self.compute_pass("copy", pipeline, self._copies, None, *buffers)
