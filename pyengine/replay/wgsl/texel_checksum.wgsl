// Adds a hash of each texel and its place to a sum. The prelude has `Source` and `SAMPLES`.

@group(0) @binding(0) var texels: Source;
@group(0) @binding(1) var<storage, read_write> checksum: atomic<u32>;

fn mixed(hash: u32, word: u32) -> u32 {
    let spread = (hash ^ word) * 0x85ebca6bu;
    return (spread ^ (spread >> 15u)) * 0xc2b2ae35u;
}

// A thread takes a strip of texels, so that there are fewer atomics.
@compute @workgroup_size(8)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) row: u32) {
    let size = textureDimensions(texels);
    let y = 8u * tile.y + row;
    var hash = (y * size.x + tile.x + 1u) * 0x9e3779b1u;
    for (var x = 8u * tile.x; x < min(8u * tile.x + 8u, size.x) && y < size.y; x++) {
        for (var sample = 0; sample < SAMPLES; sample++) {
            let bits = bitcast<vec4u>(textureLoad(texels, vec2u(x, y), sample));
            hash = mixed(mixed(mixed(mixed(hash, bits.x), bits.y), bits.z), bits.w);
        }
    }
    atomicAdd(&checksum, hash);
}
