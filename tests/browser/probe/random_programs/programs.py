"""Random WebGPU programs, as JSON for `pages/player.js`.

A step is `[object, method, arguments, result]`. Objects have names such as "texture 3", and
`{"$": name}` stands for one among the arguments. The step `["", "rest", [], ""]` waits for every
promise so far, so that what a program sees never depends on the GPU's speed. The method `fill`
writes words to a mapped buffer.
"""

import copy
import random
from collections import defaultdict

TIMESTAMPS = "timestamp-query"
INSIDE_PASSES = "chromium-experimental-timestamp-query-inside-passes"
REST = ["", "rest", [], ""]
MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST, STORAGE, QUERY_RESOLVE = 1, 2, 4, 8, 128, 512
TEXTURE_COPY_SRC, TEXTURE_COPY_DST, RENDER_ATTACHMENT = 1, 2, 16
COMPUTE_STAGE = 4
BYTES = 1024
SIZE = [4, 4]
QUERIES = 6


def random_program(seed: int, *, animated: bool = False) -> dict:
    """Even seeds give valid programs. Odd ones give the same kind, with mistakes put in."""
    writer = _Writer(random.Random(seed))
    steps = writer.write()
    valid = seed % 2 == 0
    if not valid:
        for _ in range(writer.random.randint(1, 8)):
            writer.spoil()
    features = writer.features if valid or writer.chance(0.8) else writer.random_features()
    return {
        "seed": seed,
        "valid": valid,
        "animated": animated,
        "features": features,
        "featureLevel": "compatibility" if writer.chance(0.4) else "core",
        "steps": steps,
    }


def ref(name):
    return {"$": name}


class _Writer:
    def __init__(self, generator):
        self.random = generator
        self.steps = []
        self.names = defaultdict(list)
        self.features = self.random_features()
        #: Finished, and not yet submitted, with the buffers to map after each.
        self.finished = []
        #: Staging buffers that are mapped, and those that will be after the next rest.
        self.free_rings, self.mapping_rings = [], []
        self.scopes = 0

    def random_features(self):
        both = [TIMESTAMPS, INSIDE_PASSES]
        return self.random.choice([[], [], [TIMESTAMPS], [TIMESTAMPS], [INSIDE_PASSES], both])

    def chance(self, probability):
        return self.random.random() < probability

    def any(self, kind):
        return self.random.choice(self.names[kind])

    def call(self, target, method, *arguments, makes=""):
        name = makes and f"{makes} {len(self.names[makes])}"
        self.names[makes].append(name)
        self.steps.append([target, method, list(arguments), name])
        return name

    def create(self, method, kind, **descriptor):
        if self.chance(0.5):
            descriptor["label"] = f"my {kind}"
        return self.call("device", f"create{method}", descriptor, makes=kind)

    def write(self):
        for _ in range(2):
            self.add_resources()
        self.add_pipelines()
        actions = [self.encode] * 6 + [self.submit] * 5 + [self.wait] * 2
        actions += [self.upload, self.upload, self.add_shared_group]
        actions += [self.scope, self.add_resources, self.rest, self.look]
        for _ in range(self.random.randint(8, 40)):
            self.random.choice(actions)()
        if self.chance(0.2):
            self.submit()
            self.call("device", "destroy")
            self.encode()
            self.submit()
            return self.steps
        self.submit(everything=True)
        encoder = self.create("CommandEncoder", "encoder")
        self.resolve(encoder)
        kinds = ("buffer", "texture", "atlas", "stamps")
        names = [name for kind in kinds for name in self.names[kind]]
        self.finish(encoder, [self.copy_out(encoder, name) for name in names])
        self.submit()
        self.wait()
        return self.steps

    def add_resources(self):
        buffer = self.create("Buffer", "buffer", size=BYTES, usage=STORAGE | COPY_SRC | COPY_DST)
        entries = [{"binding": 0, "resource": {"buffer": ref(buffer)}}]
        self.create("BindGroup", "group", layout=ref("layout"), entries=entries)
        usage = RENDER_ATTACHMENT | TEXTURE_COPY_SRC
        texture = self.create("Texture", "texture", size=SIZE, format="rgba8unorm", usage=usage)
        self.call(texture, "createView", makes="view")
        usage = TEXTURE_COPY_SRC | TEXTURE_COPY_DST
        self.create("Texture", "atlas", size=SIZE, format="rgba8unorm", usage=usage)
        self.create("Buffer", "stamps", size=BYTES, usage=QUERY_RESOLVE | COPY_SRC)
        self.create("QuerySet", "occlusion", type="occlusion", count=QUERIES)
        if self.features:
            self.create("QuerySet", "clock", type="timestamp", count=QUERIES)
        bundler = self.create("RenderBundleEncoder", "bundler", colorFormats=["rgba8unorm"])
        self.call(bundler, "setPipeline", ref("paint"))
        self.call(bundler, "draw", 3)
        self.call(bundler, "finish", makes="bundle")

    def add_pipelines(self):
        """Two kernels that share an explicit layout, and a target and a pipeline for MSAA."""
        storage = {"visibility": COMPUTE_STAGE, "buffer": {"type": "storage"}}
        entries = [{"binding": binding, **storage} for binding in range(2)]
        own = self.create("BindGroupLayout", "groupLayout", entries=entries)
        layout = ref(self.create("PipelineLayout", "sharedLayout", bindGroupLayouts=[ref(own)]))
        for code in ("workCode", "lookCode"):
            module = ref(self.create("ShaderModule", "module", code=ref(code)))
            kernel = self.create(
                "ComputePipeline", "kernel", layout=layout, compute={"module": module}
            )
            self.call(kernel, "getBindGroupLayout", 0, makes="groupLayout")
        self.add_shared_group()
        shape = {"size": SIZE, "format": "rgba8unorm", "sampleCount": 4}
        texture = self.create("Texture", "multisampled", **shape, usage=RENDER_ATTACHMENT)
        self.call(texture, "createView", makes="samples")
        stage = {"module": ref(self.create("ShaderModule", "module", code=ref("paintCode")))}
        half = {"srcFactor": "src", "dstFactor": "one-minus-src"}
        targets = [{"format": "rgba8unorm", "blend": {"color": half, "alpha": half}}]
        stages = {"vertex": stage, "fragment": {**stage, "targets": targets}}
        self.create("RenderPipeline", "blender", layout="auto", multisample={"count": 4}, **stages)

    def add_shared_group(self):
        buffers = enumerate(self.random.sample(self.names["buffer"], 2))
        entries = [{"binding": at, "resource": {"buffer": ref(name)}} for at, name in buffers]
        self.create("BindGroup", "shared", layout=ref(self.any("groupLayout")), entries=entries)

    def encode(self):
        encoder = self.create("CommandEncoder", "encoder")
        grouped = self.chance(0.2)
        if grouped:
            self.call(encoder, "pushDebugGroup", "group")
        ring = self.fill_ring() if self.chance(0.4) else None
        reads = [ring] if ring else []
        # Now and then, more passes than the probe's first query set holds.
        for _ in range(140 if self.chance(0.01) else self.random.randint(0, 4)):
            while ring and self.chance(0.6):
                self.copy_in(encoder, ring)
            self.random.choice([self.compute, self.render] * 2 + [self.resolve])(encoder)
            if self.chance(0.2):
                self.copy_atlas(encoder)
            if self.chance(0.3):
                queries = self.any("clock" if self.features and self.chance(0.8) else "occlusion")
                count = self.random.randint(1, QUERIES)
                stamps = ref(self.any("stamps"))
                self.call(
                    encoder, "resolveQuerySet", ref(queries), QUERIES - count, count, stamps, 0
                )
            if TIMESTAMPS in self.features and self.chance(0.1):
                self.write_timestamp(encoder)
            if self.chance(0.2):
                source = self.any(self.random.choice(["buffer", "texture", "stamps"]))
                reads.append(self.copy_out(encoder, source))
        if grouped:
            self.call(encoder, "popDebugGroup")
        self.finish(encoder, reads)

    def words(self, count):
        return {"words": [self.random.getrandbits(32) for _ in range(count)]}

    def fill_ring(self):
        """A staging buffer with new contents. It is mapped again as soon as it is submitted."""
        descriptor = {"size": BYTES, "usage": MAP_WRITE | COPY_SRC, "mappedAtCreation": True}
        free = self.free_rings
        ring = free.pop() if free else self.create("Buffer", "ring", **descriptor)
        self.call(ring, "fill", self.words(16))
        self.call(ring, "unmap")
        return ring

    def atlas_corner(self):
        origin = [self.random.randrange(side - 1) for side in SIZE]
        return {"texture": ref(self.any("atlas")), "origin": origin}

    def copy_in(self, encoder, ring):
        start, to = (16 * self.random.randrange(3) for _ in range(2))
        if self.chance(0.7):
            buffer = ref(self.any("buffer"))
            self.call(encoder, "copyBufferToBuffer", ref(ring), start, buffer, to, 32)
        else:
            source = {"buffer": ref(ring), "offset": start, "bytesPerRow": 256}
            self.call(encoder, "copyBufferToTexture", source, self.atlas_corner(), [2, 2])

    def copy_atlas(self, encoder):
        """To where kernels work on it."""
        target = {"buffer": ref(self.any("buffer")), "bytesPerRow": 256}
        self.call(encoder, "copyTextureToBuffer", self.atlas_corner(), target, [2, 2])

    def finish(self, encoder, reads):
        self.finished.append((self.call(encoder, "finish", makes="commands"), reads))

    def begin(self, encoder, method, kind, **descriptor):
        if self.chance(0.7):
            descriptor["label"] = self.random.choice(["shadow", "main", "post"])
        if TIMESTAMPS in self.features and self.chance(0.5):
            ends = ["beginningOfPassWriteIndex", "endOfPassWriteIndex"]
            ends = self.random.choice([ends, ends, ends[:1], ends[1:]])
            writes = dict(zip(ends, self.random.sample(range(QUERIES), 2), strict=False))
            descriptor["timestampWrites"] = {"querySet": ref(self.any("clock")), **writes}
        return self.call(encoder, method, *[descriptor] * bool(descriptor), makes=kind)

    def compute(self, encoder):
        work = self.begin(encoder, "beginComputePass", "compute")
        shared = self.chance(0.5)
        self.call(work, "setPipeline", ref(self.any("kernel") if shared else "work"))
        self.call(work, "setBindGroup", 0, ref(self.any("shared" if shared else "group")))
        self.call(work, "dispatchWorkgroups", 1)
        if INSIDE_PASSES in self.features and self.chance(0.3):
            self.write_timestamp(work)
        self.call(work, "end")

    def render(self, encoder):
        target = {
            "view": ref(self.any("view")),
            "loadOp": self.random.choice(["clear", "load"]),
            "storeOp": self.random.choice(["store", "store", "discard"]),
            "clearValue": [self.random.random() for _ in range(4)],
        }
        descriptor = {"colorAttachments": [target], "occlusionQuerySet": ref(self.any("occlusion"))}
        paint = self.begin(encoder, "beginRenderPass", "render", **descriptor)
        self.call(paint, "beginOcclusionQuery", self.random.randrange(QUERIES))
        if self.chance(0.5):
            self.call(paint, "executeBundles", [ref(self.any("bundle"))])
        else:
            self.call(paint, "setPipeline", ref("paint"))
            self.call(paint, "draw", 3)
        self.call(paint, "endOcclusionQuery")
        self.call(paint, "end")

    def resolve(self, encoder):
        """Blends onto samples that earlier passes have left, and resolves them."""
        target = {
            "view": ref(self.any("samples")),
            "resolveTarget": ref(self.any("view")),
            "loadOp": self.random.choice(["clear", "load", "load"]),
            "storeOp": self.random.choice(["store", "store", "discard"]),
            "clearValue": [self.random.random() for _ in range(4)],
        }
        paint = self.begin(encoder, "beginRenderPass", "render", colorAttachments=[target])
        self.call(paint, "setPipeline", ref(self.any("blender")))
        self.call(paint, "draw", 3)
        self.call(paint, "end")

    def write_timestamp(self, encoder):
        self.call(encoder, "writeTimestamp", ref(self.any("clock")), self.random.randrange(QUERIES))

    def copy_out(self, encoder, source):
        kind = "readStamps" if source.startswith("stamps") else "read"
        read = self.create("Buffer", kind, size=BYTES, usage=MAP_READ | COPY_DST)
        if source.startswith(("texture", "atlas")):
            target = {"buffer": ref(read), "bytesPerRow": 256}
            self.call(encoder, "copyTextureToBuffer", {"texture": ref(source)}, target, SIZE)
        else:
            self.call(encoder, "copyBufferToBuffer", ref(source), 0, ref(read), 0, BYTES)
        return read

    def submit(self, everything=False):
        self.random.shuffle(self.finished)
        count = len(self.finished) if everything else self.random.randint(0, 3)
        taken, self.finished = self.finished[:count], self.finished[count:]
        self.call("queue", "submit", [ref(commands) for commands, _ in taken])
        for _, reads in taken:
            for read in reads:
                is_ring = read.startswith("ring")
                self.call(read, "mapAsync", MAP_WRITE if is_ring else MAP_READ)
                self.mapping_rings += [read] * is_ring

    def upload(self):
        if self.chance(0.4):
            layout = {"bytesPerRow": 8}
            self.call("queue", "writeTexture", self.atlas_corner(), self.words(4), layout, [2, 2])
        elif self.chance(0.6):
            self.call("queue", "writeBuffer", ref(self.any("buffer")), 16, self.words(4))
        else:
            staging = self.create("Buffer", "staging", size=BYTES, usage=MAP_WRITE | COPY_SRC)
            self.call(staging, "mapAsync", MAP_WRITE)
            if self.chance(0.5):
                self.call(staging, self.random.choice(["unmap", "destroy"]))

    def scope(self):
        if self.scopes and self.chance(0.7):
            self.call("device", "popErrorScope")
            self.scopes -= 1
        else:
            self.call("device", "pushErrorScope", self.random.choice(["validation", "internal"]))
            self.scopes += 1

    def wait(self):
        self.call("queue", "onSubmittedWorkDone")
        self.rest()

    def rest(self):
        self.steps.append(REST)
        self.free_rings += self.mapping_rings
        self.mapping_rings = []

    def look(self):
        self.call(self.any("clock" if self.features else "occlusion"), "count")
        self.call("device", "features")

    def spoil(self):
        """Leave out, repeat or move a step, destroy an object early, or give a wrong argument."""
        steps, pick = self.steps, self.random.randrange
        at = pick(len(steps))
        match pick(7):
            case 0:
                del steps[at]
            case 1:
                steps.insert(min(at + pick(30), len(steps)), steps[at])
            case 2:
                steps.insert(at + pick(8), steps.pop(at))
            case 3:
                kinds = ["buffer", "texture", "stamps", "occlusion", "clock", "clock", "read"]
                kinds += ["atlas", "ring", "multisampled"]
                if names := self.names[self.random.choice(kinds)]:
                    steps.insert(at, [self.random.choice(names), "destroy", [], ""])
            case _:
                step = steps[at] = copy.deepcopy(steps[at])
                if places := list(_places(step[2])):
                    holder, key = self.random.choice(places)
                    holder[key] = self.wrong(holder[key])
                    # Two workgroups would race for the same words, with no probe too.
                    if step[1] == "dispatchWorkgroups" and isinstance(holder[key], int):
                        holder[key] = min(holder[key], 1)

    def wrong(self, value):
        if self.chance(0.2):
            return self.random.choice([None, "junk", {}])
        if isinstance(value, int):
            return self.random.choice([0, 1, value + 1, QUERIES, QUERIES + 3])
        if isinstance(value, dict) and " " in value.get("$", ""):
            # Of the same kind, so that no timestamp gets among the bytes that are compared.
            return ref(self.any(value["$"].split()[0]))
        return None


def _places(value):
    """Each place among the arguments that holds a value, as its holder and its key."""
    if isinstance(value, list) or (isinstance(value, dict) and "$" not in value):
        for key in range(len(value)) if isinstance(value, list) else value:
            yield value, key
            yield from _places(value[key])
