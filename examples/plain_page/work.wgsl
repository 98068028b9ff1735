@group(0) @binding(0) var<storage, read_write> values: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var x = f32(id.x);
    for (var round = 0u; round < 256u; round++) {
        x = fract(x * 3.7 + 0.1);
    }
    values[id.x] = x;
}
