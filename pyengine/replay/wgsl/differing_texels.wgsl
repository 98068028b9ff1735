// Notes the texels in which two textures differ. The prelude has `Source` and `SAMPLES`.

@group(0) @binding(0) var a: Source;
@group(0) @binding(1) var b: Source;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if (any(id.xy >= textureDimensions(a))) {
        return;
    }
    for (var sample = 0; sample < SAMPLES; sample++) {
        let one = textureLoad(a, id.xy, sample);
        let other = textureLoad(b, id.xy, sample);
        let changed = bitcast<vec4u>(one) != bitcast<vec4u>(other);
        if (any(changed)) {
            let cell = id.xy * CELLS / textureDimensions(a);
            let now = not_finite(bitcast<vec4u>(vec4f(one)), INFINITE);
            let before = not_finite(bitcast<vec4u>(vec4f(other)), INFINITE);
            note(cell.y * CELLS.x + cell.x, changed, vec4f(one) - vec4f(other), now, before);
            return;
        }
    }
}
