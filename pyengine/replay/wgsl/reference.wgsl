// Fixed arithmetic that no compiler can shorten. Its time shows how fast the GPU is running.
@group(0) @binding(0) var<storage, read_write> sink: vec4f;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let seed = vec4f(0.1, 0.2, 0.3, 0.4) + f32(id.x) * 1e-8;
    var x = seed;
    for (var round = 0u; round < 1024u; round++) {
        x = fract(x * 3.7 + seed);
    }
    // Almost never true, so the threads do not queue for the same memory.
    if (dot(x, x) == 0.0) {
        sink = x;
    }
}
