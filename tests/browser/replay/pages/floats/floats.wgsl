@group(0) @binding(0) var<uniform> input: vec4f;
@group(0) @binding(1) var<storage, read_write> values: array<f32>;

@vertex
fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4 - 1, 0, 1);
}

@fragment
fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let red = input.x;
    let green = input.x;
    // Infinite in the unedited shader too.
    let blue = 1 / input.z;
    return vec4f(red, green, blue, 1);
}

@compute @workgroup_size(16)
fn fill(@builtin(local_invocation_index) i: u32) {
    values[i] = input.x;
}
