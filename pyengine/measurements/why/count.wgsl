// Blended by addition, it counts the layers of each pixel.

@fragment
fn gpulens_count() -> @location(0) vec4f {
    return vec4f(1.0);
}
