from pyengine import BufferUsage, Draw, RenderPass, Scene

CODE = """
@vertex fn place() -> @builtin(position) vec4f { return vec4f(0, 0, 0, 1); }
@fragment fn paint() -> @location(0) vec4f { return vec4f(1); }
"""


class Staging(Scene):
    """Writes 1,024 bytes of a staging buffer in each frame, and draws one indexed strip."""

    def build(self):
        device = self.device
        module = device.createShaderModule(code=CODE)
        pipeline = device.createRenderPipeline(
            layout="auto",
            vertex={"module": module},
            fragment={"module": module, "targets": [{"format": self.screen.format}]},
            primitive={"topology": "triangle-strip", "stripIndexFormat": "uint16"},
        )
        indices = device.createBuffer(size=16, usage=BufferUsage.INDEX)
        target = {"view": self.screen, "loadOp": "clear", "storeOp": "store"}
        strip = Draw(pipeline, 8, index_buffer=indices)
        return [RenderPass("paint", {"colorAttachments": [target]}, [strip])]

    def update(self, time):
        usage = BufferUsage.MAP_WRITE | BufferUsage.COPY_SRC
        staging = self.device.createBuffer(size=4096, usage=usage, mappedAtCreation=True)
        staging.getMappedRange(0, 1024)
        staging.unmap()
        staging.destroy()
