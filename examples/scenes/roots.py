import numpy as np

from pyengine import BufferUsage, ComputePass, Control, Dispatch, Scene


class Roots(Scene):
    def controls(self):
        return [Control("groups", 256, 1, 4096)]

    def build(self):
        gpu, groups = self.device, self.values["groups"]
        data = np.arange(64 * groups, dtype=np.float32)
        values = gpu.createBuffer(size=data.nbytes, usage=BufferUsage.STORAGE)
        gpu.queue.writeBuffer(values, 0, data)
        module = self.shader("roots.wgsl")
        roots = gpu.createComputePipeline(layout="auto", compute={"module": module})
        entries = [{"binding": 0, "resource": {"buffer": values}}]
        group = gpu.createBindGroup(layout=roots.getBindGroupLayout(0), entries=entries)
        return [ComputePass("roots", [Dispatch(roots, groups, bind_groups=[group])])]
