// Work in proportion to a number of rounds, which no compiler can shorten.

@group(0) @binding(0) var<uniform> rounds: u32;
@group(0) @binding(1) var earlier: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> cells: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> sum: vec4f;

fn work(at: vec2f) -> vec4f {
    let seed = vec4f(at * 1e-3, 0.3, 0.4);
    var x = seed;
    for (var round = 0u; round < rounds; round++) {
        x = fract(x * 3.7 + seed);
    }
    return x;
}

const CORNERS = array(vec2u(0, 0), vec2u(1, 0), vec2u(0, 1), vec2u(0, 1), vec2u(1, 0), vec2u(1, 1));
override SIDE = 1u;

// A square of SIDE by SIDE cells, over the quarter of the target that its instance chooses.
@vertex
fn cover(@builtin(vertex_index) vertex: u32, @builtin(instance_index) place: u32) -> @builtin(position) vec4f {
    let cell = vec2u(vertex / 6u % SIDE, vertex / 6u / SIDE);
    let corner = vec2f(cell + CORNERS[vertex % 6u]) / f32(SIDE);
    return vec4f(corner + vec2f(vec2u(place % 2u, place / 2u % 2u)) - 1.0, 0.5, 1.0);
}

@fragment
fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return work(at.xy);
}

alias Colour = vec4<f32>;

struct Deep {
    @location(0) colour: Colour,
    @builtin(frag_depth) depth: f32,
}

// On every other block of 8 rows.
@fragment
fn cut(@builtin(position) at: vec4f) -> Deep {
    if (u32(at.y) / 8u % 2u == 0u) {
        discard;
    }
    return Deep(work(at.xy), at.z / 2.0);
}

@fragment
fn show(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(earlier, vec2u(at.xy), 0);
}

@compute @workgroup_size(64)
fn step(@builtin(global_invocation_id) id: vec3u) {
    cells[id.x] += work(vec2f(id.xy));
}

@compute @workgroup_size(1)
fn gather() {
    sum += cells[0];
}

@fragment
fn mask(@builtin(position) at: vec4f) {
    if (u32(at.y) / 8u % 2u == 0u) {
        discard;
    }
}
