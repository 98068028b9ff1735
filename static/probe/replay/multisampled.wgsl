// Draws one sample of a multisampled texture. The pipeline's mask lets it reach that sample alone.

override SAMPLE: i32;
// A shader cannot output a stencil value, so each of its bits has a draw of its own.
override STENCIL_BIT: u32 = 0u;

@group(0) @binding(0) var floats: texture_multisampled_2d<f32>;
@group(0) @binding(0) var integers: texture_multisampled_2d<u32>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn colour(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(floats, vec2u(at.xy), SAMPLE);
}

@fragment
fn depth(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
    return textureLoad(floats, vec2u(at.xy), SAMPLE).r;
}

@fragment
fn stencil(@builtin(position) at: vec4f) {
    if ((textureLoad(integers, vec2u(at.xy), SAMPLE).r & STENCIL_BIT) == 0u) {
        discard;
    }
}
