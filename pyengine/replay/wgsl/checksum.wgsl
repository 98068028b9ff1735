// Adds a hash of each word and its place to a sum, which so changes with any of them.

@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> checksum: atomic<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    var sum = 0u;
    for (var at = id.x; at < arrayLength(&words); at += 64u * groups.x) {
        let mixed = (words[at] ^ (at * 0x9e3779b1u)) * 0x85ebca6bu;
        sum += (mixed ^ (mixed >> 15u)) * 0xc2b2ae35u;
    }
    atomicAdd(&checksum, sum);
}
