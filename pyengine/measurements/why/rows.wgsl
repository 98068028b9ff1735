// For each row of a count of layers: the pixels that are covered, and their fragments.
// The prelude has the type `Counts`, the target's HEIGHT, and the STRIDE of the map.

struct Output {
    rows: array<vec2u, HEIGHT>,
    map: array<u32>,
}

@group(0) @binding(0) var counts: Counts;
@group(0) @binding(1) var<storage, read_write> output: Output;

@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(counts);
    let y = id.x;
    if (y >= size.y) {
        return;
    }
    var sums = vec2u();
    for (var x = 0u; x < size.x; x++) {
        let layers = u32(textureLoad(counts, vec2u(x, y), 0).r);
        sums += vec2u(min(layers, 1u), layers);
        if (x % STRIDE == 0u && y % STRIDE == 0u) {
            output.map[y / STRIDE * ((size.x + STRIDE - 1u) / STRIDE) + x / STRIDE] = layers;
        }
    }
    output.rows[y] = sums;
}
