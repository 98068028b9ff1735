"""A pass that only writes a timestamp. It stands in for `writeTimestamp`, which WebGPU removed."""

from collections.abc import Callable
from pathlib import Path

from pyengine.gpu.bridge import Js, to_js
from pyengine.timing import prepared


class Marker:
    """Records a pass of one idle workgroup, which carries a timestamp."""

    def __init__(self, device: Js) -> None:
        code = (Path(__file__).parent / "../gpu/marker.wgsl").read_text(encoding="utf-8")
        module = device.createShaderModule(to_js({"label": "GPU Lens marker", "code": code}))
        self._pipeline = device.createComputePipeline(
            to_js({"label": "GPU Lens marker", "layout": "auto", "compute": {"module": module}})
        )

    @staticmethod
    def descriptor(query_set: Js, index: int, *, at_begin: bool = False) -> Js:
        """Returns a marker's descriptor. By default it writes the query at the marker's end."""
        side = "beginningOfPassWriteIndex" if at_begin else "endOfPassWriteIndex"
        writes = {"querySet": query_set, side: index}
        return to_js({"label": "GPU Lens marker", "timestampWrites": writes})

    def write(self, encoder: Js, descriptor: Js) -> None:
        """Records a marker pass with a descriptor from `descriptor`."""
        marker = encoder.beginComputePass(descriptor)
        self._fill(marker)
        marker.end()

    def prepare(self, descriptor: Js) -> Callable[[Js], None]:
        """Returns a function that records this marker into an encoder, faster than `write`."""
        self._fill(listed := prepared.CallList())
        write: Callable[[Js], None] = prepared.compute_pass(descriptor, listed)
        return write

    def _fill(self, marker: Js) -> None:
        marker.setPipeline(self._pipeline)
        marker.dispatchWorkgroups(1)
