// Shrinks an attachment to 8-bit colour. The prelude has `Source` and the constants.
struct Output {
    size: vec2u,
    // The bits of floats, which sort as the floats do. The lowest is inverted, so both start at 0.
    not_lowest: atomic<u32>,
    highest: atomic<u32>,
    pixels: array<u32>,
}

@group(0) @binding(0) var source: Source;
@group(0) @binding(1) var<storage, read_write> output: Output;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if (any(id.xy >= output.size)) {
        return;
    }
    let texel = (id.xy * 2u + 1u) * textureDimensions(source) / (output.size * 2u);
    var colour = vec4f(textureLoad(source, texel, 0)).rgb;
    if (STRETCH) {
        // Depths and integers are shown in grey over their own range, which one pass finds for the
        // next. The usual clear values are left out of it.
        let value = abs(colour.r);
        if (value != 0.0 && value != 1.0) {
            atomicMax(&output.not_lowest, ~bitcast<u32>(value));
            atomicMax(&output.highest, bitcast<u32>(value));
        }
        let lowest = ~atomicLoad(&output.not_lowest);
        let highest = atomicLoad(&output.highest);
        let low = bitcast<f32>(select(0u, lowest, lowest < highest));
        let high = select(1.0, bitcast<f32>(highest), lowest < highest);
        colour = vec3f(0.1 + 0.8 * (value - low) / (high - low));
    }
    if (ENCODE) {
        colour = pow(saturate(colour), vec3f(1.0 / 2.2));
    }
    output.pixels[id.y * output.size.x + id.x] = pack4x8unorm(vec4f(colour, 1.0));
}
