// Work in proportion to a number of rounds, which no compiler can shorten.

@group(0) @binding(0) var<uniform> rounds: u32;

fn work(at: vec2f, count: u32) -> vec4f {
    let seed = vec4f(at * 1e-3, 0.3, 0.4);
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

// A small triangle, at a place that its instance chooses.
@vertex
fn speck(@builtin(vertex_index) vertex: u32, @builtin(instance_index) place: u32) -> @builtin(position) vec4f {
    let corner = vec2f(f32(vertex & 1u), f32((vertex >> 1u) & 1u)) * 0.04;
    return vec4f(vec2f(f32(place % 50u), f32(place / 50u % 50u)) * 0.04 - 1.0 + corner, 0.5, 1.0);
}

@fragment
fn even(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return work(at.xy, rounds);
}

override CORNER_WIDTH = 0.0;
override CORNER_HEIGHT = 0.0;

@fragment
fn hot_corner(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return work(at.xy, rounds * select(1u, 8u, at.x < CORNER_WIDTH && at.y < CORNER_HEIGHT));
}

@fragment
fn red() -> @location(0) vec4f {
    return vec4f(1.0, 0.0, 0.0, 1.0);
}
