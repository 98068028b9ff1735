"""The scene whose right answers are known."""

import struct
from dataclasses import dataclass, replace

from pyengine import BufferUsage, ComputePass, Control, Draw, RenderPass, Work
from pyengine.gpu.bridge import Js
from pyengine.scenes import kit

_WORKGROUP_SIZE = 64
_LAYER_VERTICES = 8 * 5 * 6
_DRAWS = {"blue-1": 1, "green-4": 4, "yellow-1": 1, "violet-2": 2}


@dataclass(frozen=True)
class _Sizes:
    workgroups: int
    #: A multiple of 100, so that every whole `extra` is a whole number of rounds.
    work_rounds: int
    corner_side: int
    corner_rounds: int
    layer_rounds: int


# One workgroup runs on one core. With more, work-1 read up to twice as long as it should, because
# the browser still has a core busy with the last frame when it starts. Even so the first pass takes
# about 0.5 ms more, so work-1 has to last several times that.
_SOFTWARE = _Sizes(
    workgroups=1, work_rounds=24_000, corner_side=128, corner_rounds=140, layer_rounds=1
)
_HARDWARE = _Sizes(
    workgroups=8192, work_rounds=1200, corner_side=512, corner_rounds=240, layer_rounds=48
)


class Calibration(kit.DemoScene):
    """Passes with known ratios of work, to check the profiler on this GPU."""

    def controls(self) -> list[Control]:
        """Returns the control that plants a known slowdown in `work-2`."""
        return [Control("extra", 0, 0, 100, label="Extra work in work-2 (%)")]

    def setup(self) -> None:
        """Chooses the amounts of work for this adapter, and makes the pipelines and outputs."""
        self._sizes = sizes = _SOFTWARE if self.device.adapter.software else _HARDWARE
        module = self.shader("calibration.wgsl")
        self._work = self.compute_pipeline(module, "work")
        self._corner = self.render_pipeline(module, "hot_corner", "rgba8unorm")
        self._layer = self.render_pipeline(
            module, "layer", self.screen.format, vertex="layer_corner", blend=kit.ADDITIVE
        )
        # Every pass writes the same buffer, which keeps the GPU from running them side by side.
        size = sizes.workgroups * _WORKGROUP_SIZE * 4
        self._results = self.buffer("results", BufferUsage.STORAGE, size)
        self._tiles = self.target("tiles", (sizes.corner_side,) * 2, "rgba8unorm")

    def build(self) -> list[Work]:
        """Returns three compute passes, a pass with one costly corner, and four draws."""
        corner_rounds = self._rounds(self._sizes.corner_rounds)
        return [
            self._work_pass("work-1", 100),
            self._work_pass("work-2", 2 * (100 + int(self.values["extra"]))),
            self._work_pass("work-4", 400),
            self.screen_pass("hot-corner", self._corner, self._tiles, corner_rounds),
            self._draws_pass(),
        ]

    def _work_pass(self, name: str, percent: int) -> ComputePass:
        rounds = self._rounds(self._sizes.work_rounds * percent // 100)
        return self.compute_pass(name, self._work, self._sizes.workgroups, rounds, self._results)

    def _draws_pass(self) -> RenderPass:
        rounds = self._rounds(self._sizes.layer_rounds)
        groups = [self.bind(self._layer, rounds, None, self._tiles)]
        # A heavier draw has more layers, not a longer loop, so that rasterising and blending keep
        # the ratio too, whatever the canvas size.
        layer = Draw(self._layer, _LAYER_VERTICES, bind_groups=groups)
        draws, first = [], 0
        for name, layers in _DRAWS.items():
            draws.append(replace(layer, name=name, instances=layers, first_instance=first))
            first += layers
        return RenderPass("draws", {"colorAttachments": [kit.colour(self.screen)]}, draws)

    def _rounds(self, count: int) -> Js:
        return self.buffer("rounds", BufferUsage.UNIFORM, struct.pack("<I", count))
