"""A scene of one compute pass, whose work is in proportion to a control."""

from pyengine import ComputePass, Control, Dispatch, Scene

CODE = """
@group(0) @binding(0) var<storage, read_write> values: array<f32>;

@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  var value = values[id.x];
  for (var round = 0; round < 400; round++) { value = sin(value) + 1; }
  values[id.x] = value;
}"""
STORAGE = 0x80


class Working(Scene):
    def controls(self):
        return [Control("workgroups", 1, 1, 500, 1)]

    def build(self):
        device, workgroups = self.device, int(self.values["workgroups"])
        module = device.createShaderModule(code=CODE)
        pipeline = device.createComputePipeline(layout="auto", compute={"module": module})
        values = device.createBuffer(size=workgroups * 64 * 4, usage=STORAGE)
        entries = [{"binding": 0, "resource": {"buffer": values}}]
        group = device.createBindGroup(layout=pipeline.getBindGroupLayout(0), entries=entries)
        return [ComputePass("work", [Dispatch(pipeline, workgroups, bind_groups=[group])])]
