// For each row of a count of layers: the pixels that are covered, and their fragments.
// The prelude has the type `Counts`.

@group(0) @binding(0) var counts: Counts;
@group(0) @binding(1) var<storage, read_write> rows: array<vec2u>;

@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(counts);
    if (id.x >= size.y) {
        return;
    }
    var sums = vec2u();
    for (var x = 0u; x < size.x; x++) {
        let layers = u32(textureLoad(counts, vec2u(x, id.x), 0).r);
        sums += vec2u(min(layers, 1u), layers);
    }
    rows[id.x] = sums;
}
