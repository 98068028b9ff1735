struct Frame {
    eye: vec3f,
    time: f32,
    right: vec3f,
    up: vec3f,
    forward: vec3f,
    @align(16) size: vec2f,
    zoom: vec2f,
    // Each scene gives these its own meaning.
    settings: vec4f,
}

@group(0) @binding(0) var<uniform> frame: Frame;

const NEAR = 0.5;

// x is right, y is up, and z is the distance ahead.
fn direction_to_view(world: vec3f) -> vec3f {
    return vec3f(dot(world, frame.right), dot(world, frame.up), dot(world, frame.forward));
}

fn to_view(world: vec3f) -> vec3f {
    return direction_to_view(world - frame.eye);
}

// The far plane is at infinity, so depth is 1 - NEAR / z.
fn view_to_clip(view: vec3f) -> vec4f {
    return vec4f(view.xy * frame.zoom, view.z - NEAR, view.z);
}

// The view-space x and y of the point at z = 1 that `uv` shows.
fn view_slope(uv: vec2f) -> vec2f {
    return vec2f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0) / frame.zoom;
}

// In world space, and scaled to reach z = 1.
fn ray_through(uv: vec2f) -> vec3f {
    let slope = view_slope(uv);
    return frame.forward + frame.right * slope.x + frame.up * slope.y;
}
