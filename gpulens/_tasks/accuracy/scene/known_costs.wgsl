// Work of known cost, in units of `rounds`. A comment with a percentage is that statement's share.

@group(0) @binding(0) var<uniform> rounds: u32;
@group(0) @binding(1) var<storage, read_write> output: array<vec4f>;
@group(0) @binding(2) var<storage, read> input: array<vec4f>;

// Each round needs the last, and the count is known only at run time, so no compiler shortens it.
fn work(seed: vec4f, units: u32) -> vec4f {
    let count = units * rounds;
    var x = seed;
    for (var round = 0u; round < count; round++) {
        x = fract(x * 3.7 + seed);
    }
    return x;
}

// Covers the target. A later instance is nearer.
@vertex
fn cover(@builtin(vertex_index) at: u32, @builtin(instance_index) layer: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(at & 1u), f32(at >> 1u)) * 4.0 - 1.0, 0.8 - 0.4 * f32(layer), 1.0);
}

@fragment
fn heavy(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let seed = vec4f(at.xy * 1e-3, at.yx * 2e-3);
    let first = work(seed, 4u); // 20%
    let second = work(first, 14u); // 70%
    let third = work(seed * 0.5, 2u); // 10%
    return second + third;
}

@fragment
fn light(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return work(vec4f(at.xy * 1e-3, at.yx * 2e-3), 5u);
}

fn fill(at: u32, units: u32) {
    output[at] = work(f32(at) * vec4f(1e-7, 2e-7, 3e-7, 4e-7), units);
}

@compute @workgroup_size(128)
fn large(@builtin(global_invocation_id) id: vec3u) {
    fill(id.x, 12u);
}

@compute @workgroup_size(128)
fn medium(@builtin(global_invocation_id) id: vec3u) {
    fill(id.x, 6u);
}

@compute @workgroup_size(128)
fn small(@builtin(global_invocation_id) id: vec3u) {
    fill(id.x, 2u);
}

@compute @workgroup_size(128)
fn copy(@builtin(global_invocation_id) id: vec3u) {
    output[id.x] = input[id.x];
}
