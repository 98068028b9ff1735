// `seen` is made behind the engine's back, so replay does not restore it: it shows what ran.
struct Seen {
    not_lowest_count: atomic<u32>,
    highest_count: atomic<u32>,
    stray_pixels: atomic<u32>,
    pixels: atomic<u32>,
}

@group(0) @binding(0) var<storage, read_write> seen: Seen;
@group(0) @binding(1) var<storage, read_write> count: u32;

@compute @workgroup_size(1)
fn add_one() {
    count += 1u;
}

@compute @workgroup_size(1)
fn look_and_add() {
    atomicMax(&seen.not_lowest_count, ~count);
    atomicMax(&seen.highest_count, count);
    count += 100u;
}

@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let corner = vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0;
    return vec4f(corner, 0.3 + 0.1 * corner.x, 1.0);
}

struct Pair {
    @location(0) colour: vec4f,
    @location(1) extra: vec4f,
}

@fragment
fn pair() -> Pair {
    return Pair(vec4f(1.0, 0.0, 0.0, 1.0), vec4f(0.5));
}

@fragment
fn glow(@builtin(position) at: vec4f) -> @location(0) vec4f {
    atomicAdd(&seen.pixels, 1u);
    if (at.x > 20.0 || at.y > 10.0) {
        atomicAdd(&seen.stray_pixels, 1u);
    }
    return vec4f(0.0, 10.0 / 255.0, 0.0, 0.0);
}

@fragment
fn number(@builtin(position) at: vec4f) -> @location(0) vec4u {
    return vec4u(u32(at.x) + 2u);
}

@fragment
fn blue() -> @location(0) vec4f {
    return vec4f(0.0, 0.0, 1.0, 1.0);
}
