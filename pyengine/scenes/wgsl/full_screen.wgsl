struct ScreenPoint {
    @builtin(position) position: vec4f,
    // From (0, 0) at the top left to (1, 1).
    @location(0) uv: vec2f,
}

// One triangle that covers the target.
@vertex
fn full_screen(@builtin(vertex_index) vertex: u32) -> ScreenPoint {
    let uv = vec2f(f32((vertex << 1u) & 2u), f32(vertex & 2u));
    return ScreenPoint(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 1.0, 1.0), uv);
}
