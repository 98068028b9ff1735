"""The scene whose right answers are known."""

import struct
from dataclasses import dataclass

from pyengine import BufferUsage, ComputePass, Control, Dispatch, Draw, RenderPass, Scene
from pyengine.engine.work import Work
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


class Calibration(Scene):
    """Passes with known ratios of work, to check the profiler on this GPU."""

    def controls(self) -> list[Control]:
        return [Control("extra", 0, 0, 100, label="Extra work in work-2 (%)")]

    def setup(self) -> None:
        device = self.device
        self._sizes = sizes = _SOFTWARE if device.adapter.software else _HARDWARE
        module = kit.shader(self, "calibration.wgsl")
        self._work = kit.compute_pipeline(device, module, "work")
        self._corner = kit.render_pipeline(device, module, "hot_corner", "rgba8unorm")
        self._layer = kit.render_pipeline(
            device, module, "layer", self.screen.format, vertex="layer_corner", blend=kit.ADDITIVE
        )
        # Every pass writes the same buffer, which keeps the GPU from running them side by side.
        size = sizes.workgroups * _WORKGROUP_SIZE * 4
        self._results = kit.buffer(device, "results", BufferUsage.STORAGE, size)
        self._tiles = kit.target(device, "tiles", (sizes.corner_side,) * 2, "rgba8unorm")

    def build(self) -> list[Work]:
        return [
            self._work_pass("work-1", 100),
            self._work_pass("work-2", 2 * (100 + int(self.values["extra"]))),
            self._work_pass("work-4", 400),
            self._corner_pass(),
            self._draws_pass(),
        ]

    def _work_pass(self, name: str, percent: int) -> ComputePass:
        rounds = self._rounds(self._sizes.work_rounds * percent // 100)
        group = kit.bind(self.device, self._work, rounds, self._results)
        dispatch = Dispatch(self._work, self._sizes.workgroups, name=name, bind_groups=[group])
        return ComputePass(name, [dispatch])

    def _corner_pass(self) -> RenderPass:
        group = kit.bind(self.device, self._corner, self._rounds(self._sizes.corner_rounds))
        draw = Draw(self._corner, name="hot-corner", bind_groups=[group])
        return RenderPass("hot-corner", {"colorAttachments": [kit.colour(self._tiles)]}, [draw])

    def _draws_pass(self) -> RenderPass:
        rounds = self._rounds(self._sizes.layer_rounds)
        groups = [kit.bind(self.device, self._layer, rounds, None, self._tiles)]
        # A heavier draw has more layers, not a longer loop, so that rasterising and blending keep
        # the ratio too, whatever the canvas size.
        draws, first = [], 0
        for name, layers in _DRAWS.items():
            draws.append(
                Draw(
                    self._layer,
                    _LAYER_VERTICES,
                    name=name,
                    instances=layers,
                    first_instance=first,
                    bind_groups=groups,
                )
            )
            first += layers
        return RenderPass("draws", {"colorAttachments": [kit.colour(self.screen)]}, draws)

    def _rounds(self, count: int) -> Js:
        return kit.buffer(self.device, "rounds", BufferUsage.UNIFORM, struct.pack("<I", count))
