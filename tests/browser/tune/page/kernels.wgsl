// The page puts the sides of a workgroup in place of GROUP, and the side of the data for SIDE.
const N = SIDEu;
override ROUNDS = 64u;
// How many steps of the loop in `churn` are written out. Any divisor of ROUNDS gives the same.
override UNROLL = 1u;

@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;
@group(0) @binding(0) var<storage, read> wide_input: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> wide_output: array<vec4f>;

@compute @workgroup_size(GROUP)
fn copy(@builtin(global_invocation_id) id: vec3u) {
    if id.x < N * N / 4u {
        wide_output[id.x] = wide_input[id.x];
    }
}

@compute @workgroup_size(GROUP)
fn elementwise(@builtin(global_invocation_id) id: vec3u) {
    if id.x < N * N / 4u {
        let x = wide_input[id.x];
        wide_output[id.x] = x / (1.0 + exp(-1.702 * x));
    }
}

@compute @workgroup_size(GROUP)
fn churn(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= N * N {
        return;
    }
    var x = input[id.x];
    for (var round = 0u; round < ROUNDS; round += UNROLL) {
        for (var step = 0u; step < UNROLL; step++) {
            x = fract(x * 3.7 + 0.1);
        }
    }
    output[id.x] = x;
}

@compute @workgroup_size(GROUP)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= vec2u(N)) {
        return;
    }
    var sum = 0.0;
    for (var y = -3; y <= 3; y++) {
        for (var x = -3; x <= 3; x++) {
            let at = vec2u(clamp(vec2i(id.xy) + vec2i(x, y), vec2i(0), vec2i(i32(N) - 1)));
            sum += input[at.y * N + at.x];
        }
    }
    output[id.y * N + id.x] = sum / 49.0;
}

@compute @workgroup_size(GROUP)
fn matmul(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= vec2u(N)) {
        return;
    }
    var sum = 0.0;
    for (var k = 0u; k < N; k++) {
        sum += input[id.y * N + k] * input[k * N + id.x];
    }
    output[id.y * N + id.x] = sum;
}

var<workgroup> tile: array<f32, 64>;

// Right with 64 threads only.
@compute @workgroup_size(GROUP)
fn reverse(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) own: u32) {
    tile[own] = input[id.x];
    workgroupBarrier();
    output[id.x] = tile[63u - own];
}

// Also right with 64 only. A larger size leaves values out, which the last frame has written.
@compute @workgroup_size(GROUP)
fn strided(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) own: u32) {
    let at = group.x * 64u + own;
    output[at] = 2.0 * input[at];
}
