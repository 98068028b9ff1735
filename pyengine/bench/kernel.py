"""A kernel with one method for each boundary. Each returns only when the GPU has finished."""

import numpy as np

from pyengine.bench.case import Array
from pyengine.bench.pipelines import PipelineCache, PipelineKey
from pyengine.bench.workload import Workload
from pyengine.gpu.bridge import Js, mapped_bytes, to_js
from pyengine.gpu.flags import BufferUsage, MapMode

_INPUT = BufferUsage.STORAGE | BufferUsage.UNIFORM | BufferUsage.COPY_DST
_OUTPUT = BufferUsage.STORAGE | BufferUsage.COPY_SRC | BufferUsage.COPY_DST
_STAGING = BufferUsage.MAP_READ | BufferUsage.COPY_DST


class Kernel:
    """A case on the GPU, with no WebGPU call until `compile`, `upload`, `run`, `read_back`."""

    def __init__(self, device: Js, cache: PipelineCache, workload: Workload) -> None:
        self.key = PipelineKey.of(workload.case)
        self.cache = cache
        self.workload = workload
        self._device = device
        self._pipeline: Js = None
        self._group: Js = None
        self._output: Js = None
        self._buffers: list[Js] = []

    async def compile(self) -> None:
        """Gets the pipeline from the cache, which compiles it if it is new."""
        self._pipeline = await self.cache.get(self.key, self.workload.case.source_name)

    async def upload(self) -> None:
        """Creates the buffers, and copies the inputs to the GPU."""
        for array in self.workload.case.inputs:
            data = array.reshape(-1).view(np.uint8)
            if data.size % 4:
                data = np.pad(data, (0, -data.size % 4))
            self._device.queue.writeBuffer(self._buffer(data.size, _INPUT), 0, to_js(data.data))
        self._output = self._buffer(self.workload.output_bytes, _OUTPUT)
        await self._finish()

    async def run(self) -> None:
        """Submits one dispatch, and waits for it."""
        encoder = self._device.createCommandEncoder()
        self.encode(encoder, to_js({}), 1)
        await self._finish(encoder.finish())

    def encode(self, encoder: Js, descriptor: Js, dispatches: int) -> None:
        """Records a compute pass that dispatches the kernel so many times."""
        if self._group is None:
            entries = [
                {"binding": binding, "resource": {"buffer": buffer}}
                for binding, buffer in enumerate(self._buffers)
            ]
            layout = self._pipeline.getBindGroupLayout(0)
            self._group = self._device.createBindGroup(
                to_js({"layout": layout, "entries": entries})
            )
        compute = encoder.beginComputePass(descriptor)
        compute.setPipeline(self._pipeline)
        compute.setBindGroup(0, self._group)
        for _ in range(dispatches):
            compute.dispatchWorkgroups(*self.workload.case.workgroups)
        compute.end()

    async def read_back(self) -> Array:
        """Returns the output, copied through a new staging buffer."""
        size, expected = self._output.size, self.workload.expected
        staging = self._device.createBuffer(to_js({"size": size, "usage": _STAGING}))
        try:
            encoder = self._device.createCommandEncoder()
            encoder.copyBufferToBuffer(self._output, 0, staging, 0, size)
            self._device.queue.submit(to_js([encoder.finish()]))
            await staging.mapAsync(MapMode.READ, 0, size)
            data = mapped_bytes(staging, size)
        finally:
            staging.destroy()
        return np.frombuffer(data, self.workload.dtype, expected.size).reshape(expected.shape)

    async def clear_output(self) -> None:
        """Fills the output buffer with zeros."""
        encoder = self._device.createCommandEncoder()
        encoder.clearBuffer(self._output)
        await self._finish(encoder.finish())

    def close(self) -> None:
        """Destroys the input and output buffers."""
        for buffer in self._buffers:
            buffer.destroy()
        self._buffers.clear()

    def _buffer(self, size: int, usage: int) -> Js:
        descriptor = to_js({"size": size + -size % 4, "usage": usage})
        self._buffers.append(self._device.createBuffer(descriptor))
        return self._buffers[-1]

    async def _finish(self, *commands: Js) -> None:
        queue = self._device.queue
        queue.submit(to_js(list(commands)))
        await queue.onSubmittedWorkDone()
