// Runs after each slice of a pass, and gives it the pixels that it changed.
// The prelude has the types `First` and `Last`.

struct Output {
    size: vec2u,
    unused: vec2u,
    // The upper half counts the slices so far, and the lower half is the owner's number.
    pixels: array<u32>,
}

@group(0) @binding(0) var first: First;
@group(0) @binding(1) var last: Last;
@group(0) @binding(2) var<storage, read_write> output: Output;
@group(0) @binding(3) var<storage, read_write> seen: array<u32>;

fn mixed(start: u32, bits: vec4u) -> u32 {
    var hash = start;
    for (var channel = 0; channel < 4; channel++) {
        hash = (hash ^ bits[channel]) * 0x9e3779b1u;
        hash ^= hash >> 15u;
    }
    return hash;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if (any(id.xy >= output.size)) {
        return;
    }
    let texel = (id.xy * 2u + 1u) * textureDimensions(first) / (output.size * 2u);
    let colour = mixed(1u, bitcast<vec4u>(textureLoad(first, texel, 0)));
    let hash = mixed(colour, bitcast<vec4u>(textureLoad(last, texel, 0)));
    let at = id.y * output.size.x + id.x;
    let slice = output.pixels[at] >> 16u;
    let owner = select(slice, output.pixels[at] & 0xffffu, hash == seen[at]);
    output.pixels[at] = ((slice + 1u) << 16u) | owner;
    seen[at] = hash;
}
