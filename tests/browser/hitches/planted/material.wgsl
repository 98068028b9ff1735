// The page puts as many statements in place of the comment as the material is to compile.
@group(0) @binding(0) var<uniform> rounds: vec4u;

@vertex
fn cover(@builtin(vertex_index) at: u32) -> @builtin(position) vec4f {
    return vec4f(f32(at / 2) * 4 - 1, f32(at % 2) * 4 - 1, 0, 1);
}

@fragment
fn shade(@builtin(position) place: vec4f) -> @location(0) vec4f {
    var c = place.xyz;
    for (var turn = 0u; turn < rounds.x; turn++) {
        c = sin(c.yzx * 3) + cos(c);
    }
    // STEPS
    return vec4f(abs(c), 1);
}
