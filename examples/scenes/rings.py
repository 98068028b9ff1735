import struct

from pyengine import BufferUsage, Control, Draw, RenderPass, Scene


class Rings(Scene):
    def controls(self):
        return [Control("waves", 8, 1, 64)]

    def build(self):
        gpu, module = self.device, self.shader("rings.wgsl")
        colour = {"module": module, "targets": [{"format": self.screen.format}]}
        rings = gpu.createRenderPipeline(layout="auto", vertex={"module": module}, fragment=colour)
        self.inputs = gpu.createBuffer(size=16, usage=BufferUsage.UNIFORM | BufferUsage.COPY_DST)
        entries = [{"binding": 0, "resource": {"buffer": self.inputs}}]
        group = gpu.createBindGroup(layout=rings.getBindGroupLayout(0), entries=entries)
        target = {"view": self.screen, "loadOp": "clear", "storeOp": "store"}
        draw = Draw(rings, bind_groups=[group])
        return [RenderPass("rings", {"colorAttachments": [target]}, [draw])]

    def update(self, time_s):
        inputs = (self.screen.width, self.screen.height, time_s, self.values["waves"])
        self.device.queue.writeBuffer(self.inputs, 0, struct.pack("4f", *inputs))
