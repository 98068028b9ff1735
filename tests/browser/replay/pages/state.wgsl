@group(0) @binding(0) var<storage, read_write> count: u32;
@group(0) @binding(1) var<storage, read_write> seen: u32;
@group(0) @binding(2) var<uniform> tint: vec4f;
@group(0) @binding(3) var image: texture_2d<f32>;
@group(0) @binding(4) var colours: texture_multisampled_2d<f32>;
@group(0) @binding(5) var depths: texture_multisampled_2d<f32>;
@group(0) @binding(6) var stencils: texture_multisampled_2d<u32>;

@compute @workgroup_size(1)
fn add_one() {
    count += 1u;
}

fn fold(value: u32) {
    seen = (seen ^ (seen >> 13u) ^ value) * 0x9e3779b1u + 1u;
}

@compute @workgroup_size(1)
fn hash_image() {
    for (var at = 0u; at < 64u * 8u; at++) {
        let texel = vec2u(at % 64u, at / 64u) % textureDimensions(image);
        fold(pack4x8unorm(textureLoad(image, texel, 0)));
    }
}

@compute @workgroup_size(1)
fn hash_samples() {
    for (var at = 0u; at < 8u * 8u * 4u; at++) {
        let texel = vec2u(at % 8u, at / 8u % 8u);
        fold(pack4x8unorm(textureLoad(colours, texel, at / 64u)));
        fold(bitcast<u32>(textureLoad(depths, texel, at / 64u).r));
    }
}

// Apart, since compatibility mode lets a dispatch read only one view of a texture.
@compute @workgroup_size(1)
fn hash_stencils() {
    for (var at = 0u; at < 8u * 8u * 4u; at++) {
        fold(textureLoad(stencils, vec2u(at % 8u, at / 8u % 8u), at / 64u).r);
    }
}

// A thin slanted triangle, so that the samples of a pixel differ.
@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let corners = array(vec2f(-1, -1), vec2f(1, tint.r), vec2f(tint.r - 1, 1));
    return vec4f(corners[vertex] * (1 - tint.r / 2), tint.r * f32(vertex) / 3, 1);
}

@fragment
fn tinted() -> @location(0) vec4f {
    return tint;
}

@fragment
fn textured(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(image, vec2u(at.xy) % textureDimensions(image), 0);
}
