"""A scene with everything that makes replay hard. It runs in the engine's worker."""

from pyengine import BufferUsage, ComputePass, Dispatch, Draw, RenderPass, Scene, TextureUsage
from pyengine.engine.work import Copy, Region
from pyengine.gpu.bridge import to_js
from pyengine.scenes import kit

SIZE = (50, 23)
COLOUR = "rgba8unorm"


class Transient(kit.DemoScene):
    """Its samples never leave the GPU's tiles, so they can be neither loaded nor copied."""

    def build(self):
        module = Scene.shader(self, "awkward.wgsl")
        usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TRANSIENT_ATTACHMENT
        samples = self.device.createTexture(size=SIZE, format=COLOUR, sampleCount=4, usage=usage)
        resolved = self.target("resolved", SIZE, COLOUR)
        colour = kit.colour(samples.createView(), storeOp="discard", resolveTarget=resolved)
        blue = self.render_pipeline(
            module, "blue", COLOUR, vertex="cover", multisample={"count": 4}
        )
        return [RenderPass("samples", {"colorAttachments": [colour]}, [Draw(blue)])]


class Wasteful(kit.DemoScene):
    """Of its three passes off the screen, only "kept" is read: by a copy, on every tenth frame."""

    def build(self):
        module = Scene.shader(self, "awkward.wgsl")
        blue = self.render_pipeline(module, "blue", COLOUR, vertex="cover")
        add = self.compute_pipeline(module, "add_one")
        count = self.buffer("count", BufferUsage.STORAGE, 4)
        targets = {name: self.target(name, SIZE, COLOUR) for name in ("kept", "dropped")}
        passes = [
            RenderPass(name, {"colorAttachments": [kit.colour(view)]}, [Draw(blue)])
            for name, view in targets.items()
        ]
        counting = Dispatch(add, bind_groups=[self.bind(add, None, count)])
        self.usual = [*passes, ComputePass("counted", [counting])]
        ends = [
            {"texture": targets["kept"].texture},
            {"buffer": self.buffer("copy", BufferUsage.MAP_READ, 4)},
        ]
        self.rare = [*self.usual, Copy("copy", "copyTextureToBuffer", [*ends, [1, 1]])]
        self.frames = 0
        return self.usual

    def update(self, time_s):
        self.frames += 1
        return self.usual if self.frames % 10 else self.rare


class Awkward(kit.DemoScene):
    def setup(self):
        usage = BufferUsage.STORAGE | BufferUsage.COPY_SRC | BufferUsage.COPY_DST
        self.seen = self.device.raw.createBuffer(to_js({"size": 16, "usage": usage}))
        self.count = self.buffer("count", BufferUsage.STORAGE, 4)
        self.trail = self.target("trail", SIZE, COLOUR)

    def build(self):
        self.module = Scene.shader(self, "awkward.wgsl")
        backup = self.buffer("backup", BufferUsage.UNIFORM, 4)
        return [
            self._simulate(),
            Copy("backup", "copyBufferToBuffer", [self.count, 0, backup, 0, 4]),
            *self._layers(),
            self._multisampled(),
            self._trail(),
            self._one_target("ids", "number", self.target("ids", SIZE, "r32uint"), 1),
            self._one_target("crowd", "blue", self.screen, 300),
        ]

    def _simulate(self):
        add = self.compute_pipeline(self.module, "add_one")
        look = self.compute_pipeline(self.module, "look_and_add")
        dispatches = [
            Dispatch(add, bind_groups=[self.bind(add, None, self.count)]),
            Dispatch(look, bind_groups=[self.bind(look, self.seen, self.count)]),
        ]
        return ComputePass("simulate", dispatches)

    def _layers(self):
        format = "depth24plus"
        array = self.device.createTexture(
            size=[*SIZE, 2], format=format, usage=TextureUsage.RENDER_ATTACHMENT
        )
        pipeline = self.device.createRenderPipeline(
            layout="auto",
            vertex={"module": self.module},
            depthStencil={"format": format, "depthWriteEnabled": True, "depthCompare": "less"},
        )
        for layer in range(2):
            view = array.createView(dimension="2d", baseArrayLayer=layer, arrayLayerCount=1)
            descriptor = {"depthStencilAttachment": kit.depth(view)}
            yield RenderPass("cascade", descriptor, [Draw(pipeline)] * layer)

    def _multisampled(self):
        both = "depth24plus-stencil8"
        pipeline = self.render_pipeline(
            self.module,
            "pair",
            COLOUR,
            "rgba16float",
            vertex="cover",
            multisample={"count": 4},
            depthStencil={"format": both, "depthWriteEnabled": True, "depthCompare": "less"},
        )
        resolved = self.target("resolved", SIZE, COLOUR)
        colours = [
            kit.colour(
                self.target("a", SIZE, COLOUR, 4), storeOp="discard", resolveTarget=resolved
            ),
            kit.colour(self.target("b", SIZE, "rgba16float", 4)),
        ]
        depth = {
            "view": self.target("depth", SIZE, both, 4),
            "depthLoadOp": "load",
            "depthStoreOp": "store",
            "stencilLoadOp": "clear",
            "stencilStoreOp": "discard",
        }
        clear = {**depth, "depthLoadOp": "clear", "depthClearValue": 1}
        prepass = RenderPass("prepass", {"depthStencilAttachment": clear}, [])
        descriptor = {"colorAttachments": colours, "depthStencilAttachment": depth}
        return Region("msaa", [prepass, RenderPass("pair", descriptor, [Draw(pipeline)])])

    def _trail(self):
        pipeline = self.render_pipeline(
            self.module, "glow", COLOUR, vertex="cover", blend=kit.ADDITIVE
        )
        groups = [self.bind(pipeline, self.seen)]
        draw = Draw(pipeline, bind_groups=groups, scissor=(0, 0, 20, 10))
        return RenderPass(
            "trail", {"colorAttachments": [kit.colour(self.trail, keep=True)]}, [draw]
        )

    def _one_target(self, name, fragment, view, draws):
        pipeline = self.render_pipeline(self.module, fragment, view.format, vertex="cover")
        each = Draw(pipeline, scissor=(0, 0, *SIZE))
        return RenderPass(name, {"colorAttachments": [kit.colour(view)]}, [each] * draws)
