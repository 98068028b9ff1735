// Counts the 32-bit words in which two buffers differ.

@group(0) @binding(0) var<storage> a: array<u32>;
@group(0) @binding(1) var<storage> b: array<u32>;
@group(0) @binding(2) var<storage, read_write> count: atomic<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    var differing = 0u;
    for (var word = id.x; word < arrayLength(&a); word += 64u * groups.x) {
        differing += u32(a[word] != b[word]);
    }
    if (differing > 0u) {
        atomicAdd(&count, differing);
    }
}
