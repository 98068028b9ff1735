from pyengine import BufferUsage, Draw, RenderPass, Scene, TextureUsage

CODE = """
@vertex fn place() -> @builtin(position) vec4f { return vec4f(0, 0, 0, 1); }
@fragment fn paint() -> @location(0) vec4f { return vec4f(1); }
"""


class Leaking(Scene):
    def setup(self):
        device = self.device
        sky = {"size": [16, 16], "format": "rgba8unorm", "usage": TextureUsage.TEXTURE_BINDING}
        device.createTexture(sky, label="sky", mipLevelCount=2)
        module = device.createShaderModule(code=CODE)
        fragment = {"module": module, "targets": [{"format": self.screen.format}]}
        self.pipeline = device.createRenderPipeline(
            layout="auto", vertex={"module": module}, fragment=fragment
        )

    def build(self):
        target = {"view": self.screen, "loadOp": "clear", "storeOp": "store"}
        draws = [Draw(self.pipeline), Draw(self.pipeline, 6, instances=10)]
        return [RenderPass("paint", {"colorAttachments": [target]}, draws)]

    def update(self, time):
        self.device.createBuffer(label="scratch", size=1024, usage=BufferUsage.VERTEX).destroy()
        trail = self.device.createBuffer(label="trail", size=4096, usage=BufferUsage.COPY_DST)
        self.device.queue.writeBuffer(trail, 0, bytes(16))
