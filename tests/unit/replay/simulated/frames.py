"""Builds the frames that the simulated GPU replays, as a probe would have recorded them."""

import itertools
import re
from typing import NamedTuple

from pyengine.capture.model import AdapterInfo, Attachment, PassInfo, WorkKind
from pyengine.replay.frame import (
    COMPUTE,
    RENDER,
    Pipeline,
    RecordedFrame,
    Ref,
    Resource,
    Step,
    View,
)

SIZE = WIDTH, HEIGHT = 640, 384
PIXELS = WIDTH * HEIGHT
WHOLE = (0, 0, *SIZE)

_ENTRY_POINTS = {"vertex": "place", "fragment": "paint", "compute": "main"}
_HEADS = {
    "vertex": "@vertex fn place(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {\n"
    "let seed = vec4f(f32(index));",
    "fragment": "@fragment fn paint(@builtin(position) seed: vec4f) -> @location(0) vec4f {",
    "compute": "@group(0) @binding(0) var<storage, read_write> output: array<vec4f>;\n"
    "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
    "let seed = vec4f(f32(id.x));",
}


def module_code(**stages):
    """Returns WGSL. Each stage is its statements, which start from `seed`, or only their cost."""
    parts = []
    for stage, body in stages.items():
        if isinstance(body, int):
            body = f"{'output[id.x] =' if stage == 'compute' else 'return'} costs_{body}(seed);"
        parts += [_HEADS[stage], body, "}"]
    marks = sorted(set(re.findall(r"costs_\d+", "".join(parts))))
    parts += [f"fn {mark}(x: vec4f) -> vec4f {{ return sin(x); }}" for mark in marks]
    return "\n".join(parts)


class Draw(NamedTuple):
    pipeline: Ref
    area: tuple[int, int, int, int] = WHOLE
    triangles: int = 2
    depth: float = 0


class Frame:
    def __init__(self, *, software=False, tile_based=False):
        adapter = AdapterInfo("apple" if tile_based else "", software=software)
        self.recorded = RecordedFrame(1, adapter, [])
        #: The labels of the resources that hold the same in every frame.
        self.steady = set()
        #: By handle, the descriptor that it was made from. A view has its texture's.
        self.objects = {}
        #: By the label of a resource, the frame in which something first reads it. By default, 0.
        self.first_read = {}
        self._handles = itertools.count(2)

    def painter(self, label, fragment=0, vertex=0, *, blended=False, depth_tested=False):
        """Returns a render pipeline. With `fragment=None` it has no fragment stage."""
        stages = {"vertex": vertex} | ({} if fragment is None else {"fragment": fragment})
        made = self._pipeline(label, stages)
        if blended:
            self.objects[made.handle]["fragment"]["targets"] = [{"blend": {}}]
        if depth_tested:
            test = {"depthWriteEnabled": True, "depthCompare": "less"}
            self.objects[made.handle]["depthStencil"] = test
        return made

    def kernel(self, label, compute=0, threads=64):
        made = self._pipeline(label, {"compute": compute})
        module = self.objects[self.objects[made.handle]["compute"]["module"].handle]
        module["code"] = module["code"].replace("size(64)", f"size({threads})")
        return made

    def keep_steady(self, *labels):
        """Lets a job take checksums of the outputs so far, of which these never change."""
        self.steady.update(labels)
        self.recorded.outputs.update({handle: handle for handle in self.recorded.resources})

    def render(self, name, draws, *, size=SIZE, canvas=True, samples=1, colour=True, depth=None):
        """Adds a pass whose target has its name. `depth` is a depth attachment's `storeOp`."""
        descriptor = {"colorAttachments": []}
        if colour:
            view = self._view(name, size, "rgba8unorm", samples)
            own = {"view": view, "loadOp": "clear", "storeOp": "store"}
            if samples > 1:
                own |= {"storeOp": "discard", "resolveTarget": self._view(name, size, "rgba8unorm")}
            descriptor["colorAttachments"].append(own)
        if depth:
            view = self._view("depth", size, "depth24plus", samples)
            operations = {"depthLoadOp": "clear", "depthStoreOp": depth}
            descriptor["depthStencilAttachment"] = {"view": view, **operations}
        calls = []
        for pipeline, area, triangles, z in draws:
            calls += [("setPipeline", (pipeline,)), ("setViewport", (*area, z, 1))]
            calls.append(("draw", (3 * triangles,)))
        target = Attachment("rgba8unorm", *size, samples, canvas=canvas)
        info = PassInfo(name, attachments=(target,), draws=len(draws))
        self.recorded.steps.append(Step(RENDER, calls, descriptor, info))

    def compute(self, name, dispatches):
        """Adds a pass that writes a buffer with its name. A dispatch is a kernel and a count."""
        buffer = self._add({}).handle
        self.recorded.resources[buffer] = Resource(name, 0, 1024)
        calls = []
        for pipeline, workgroups in dispatches:
            calls += [("setPipeline", (pipeline,)), ("dispatchWorkgroups", (workgroups,))]
        info = PassInfo(name, kind=WorkKind.COMPUTE, dispatches=len(dispatches))
        self.recorded.steps.append(Step(COMPUTE, calls, {}, info, (buffer,)))

    def _add(self, descriptor):
        self.objects[handle := next(self._handles)] = descriptor
        return Ref(handle)

    def _pipeline(self, label, stages):
        module = self._add({"label": label, "code": module_code(**stages)})
        own = {stage: {"module": module, "entryPoint": _ENTRY_POINTS[stage]} for stage in stages}
        pipeline = self._add({"layout": self._add({}), **own})
        self.recorded.pipelines[pipeline.handle] = Pipeline(label)
        return pipeline

    def _view(self, label, size, format, samples=1):
        descriptor = {"size": (*size, 1), "sampleCount": samples}
        texture, view = self._add(descriptor).handle, self._add(descriptor)
        self.recorded.resources[texture] = Resource(label, 0, *size, format=format, samples=samples)
        self.recorded.views[view.handle] = View(texture, format)
        return view
