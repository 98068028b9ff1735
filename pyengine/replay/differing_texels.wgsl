// Counts the texels in which two textures differ. The prelude has `Source` and `SAMPLES`.

@group(0) @binding(0) var a: Source;
@group(0) @binding(1) var b: Source;
@group(0) @binding(2) var<storage, read_write> count: atomic<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if (any(id.xy >= textureDimensions(a))) {
        return;
    }
    for (var sample = 0; sample < SAMPLES; sample++) {
        let bits = bitcast<vec4u>(textureLoad(a, id.xy, sample));
        if (any(bits != bitcast<vec4u>(textureLoad(b, id.xy, sample)))) {
            atomicAdd(&count, 1u);
            return;
        }
    }
}
