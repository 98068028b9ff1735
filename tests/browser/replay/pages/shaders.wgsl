// Statements of known cost. Each comment is a share of its stage.

@group(0) @binding(0) var<uniform> rounds: u32;
@group(0) @binding(1) var<storage, read_write> values: array<vec4f>;

fn work(seed: vec4f, count: u32) -> vec4f {
    var x = seed;
    for (var round = 0u; round < count; round++) {
        x = fract(x * 3.7 + seed);
    }
    return x;
}

@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0, 0.5, 1.0);
}

// The second needs the first, and the third needs neither.
@fragment
fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let seed = vec4f(at.xy * 1e-3, at.yx * 2e-3);
    let first = work(seed, 4u * rounds); // 20%
    let second = work(first, 14u * rounds); // 70%
    let third = work(seed * 0.5, 2u * rounds); // 10%
    return second + third;
}

@vertex
fn scatter(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let seed = f32(vertex) * vec4f(1e-5, 2e-5, 3e-5, 4e-5);
    let near = work(seed, 5u * rounds); // 25%
    let far = work(seed * 0.5, 15u * rounds); // 75%
    return vec4f(near.xy + near.zw + far.xy + far.zw + 2.0, 0.5, 1.0);
}

@fragment
fn red() -> @location(0) vec4f {
    return vec4f(1.0, 0.0, 0.0, 1.0);
}

fn stride(seed: vec4f, count: u32) -> f32 {
    var x = seed;
    for (var round = 0u; round < count; round++) {
        x = fract(x * 3.7 + seed);
    }
    return 1.0 + 1e-3 * (x.x + x.y + x.z + x.w);
}

// Without `step`, the loop would never end.
@compute @workgroup_size(64)
fn march(@builtin(global_invocation_id) id: vec3u) {
    let seed = f32(id.x) * vec4f(1e-6, 2e-6, 3e-6, 4e-6);
    var distance = 0.0;
    while (distance < 2.0) {
        let step = stride(seed + distance, 6u * rounds); // 60%
        distance += step;
    }
    let colour = work(seed * distance, 8u * rounds); // 40%
    values[id.x] = colour;
}
