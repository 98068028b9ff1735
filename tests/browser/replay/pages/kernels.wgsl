// Kernels whose work is in proportion to a number of rounds, and those of a small decoder.

@group(0) @binding(0) var<uniform> rounds: u32;
@group(0) @binding(1) var<storage, read_write> sink: array<vec4f>;

@compute @workgroup_size(64)
fn work(@builtin(global_invocation_id) id: vec3u) {
    let seed = vec4f(0.1, 0.2, 0.3, 0.4) + f32(id.x) * 1e-8;
    var x = seed + sink[id.x];
    for (var round = 0u; round < rounds; round++) {
        x = fract(x * 3.7 + seed);
    }
    sink[id.x] = x;
}

const WIDTH = 64u;

// As some runtimes declare them, though nothing writes to them.
@group(0) @binding(2) var<storage, read_write> weights: array<u32>;
@group(0) @binding(3) var<storage> given: array<u32>;
@group(0) @binding(4) var<storage, read_write> made: array<u32>;
// The count of rows, and then the rows.
@group(0) @binding(5) var<storage, read_write> cache: array<u32>;

@compute @workgroup_size(WIDTH)
fn project(@builtin(local_invocation_index) at: u32) {
    var sum = rounds;
    for (var other = 0u; other < WIDTH; other++) {
        sum = sum * 31u + given[other] * weights[at * WIDTH + other];
    }
    made[at] = sum ^ (sum >> 13u);
}

// Each replay that is not undone leaves one row too many.
@compute @workgroup_size(1)
fn append() {
    let row = cache[0];
    for (var at = 0u; at < WIDTH; at++) {
        cache[1u + row * WIDTH + at] = given[at];
    }
    cache[0] = row + 1u;
}

@compute @workgroup_size(WIDTH)
fn attend(@builtin(local_invocation_index) at: u32) {
    var sum = 0u;
    for (var row = 0u; row < cache[0]; row++) {
        sum = sum * 33u + cache[1u + row * WIDTH + at];
    }
    made[at] = sum;
}
