@group(0) @binding(0) var<storage, read_write> count: u32;
@group(0) @binding(1) var<uniform> tint: vec4f;
@group(0) @binding(2) var image: texture_2d<f32>;
@group(0) @binding(3) var video: texture_external;
@group(0) @binding(4) var screen: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(5) var volume: texture_storage_3d<r32float, read_write>;
@group(0) @binding(6) var line: texture_storage_1d<r32uint, read_write>;
@group(0) @binding(7) var<storage, read_write> arguments: array<u32>;
/* @group(0) @binding(8) var<storage, read_write> is a comment, and changes nothing. */
@binding(8) @group(0) var<storage> weights: array<u32>;
@group(0) @binding(9) var<storage, read_write> tickets: array<atomic<u32>>;

@compute @workgroup_size(1)
fn add_one() {
    count += 1u;
}

@compute @workgroup_size(1)
fn plan() {
    arguments[0] = 3u;
    arguments[1] = 1u + count % 3u;
    arguments[2] = 0u;
}

@compute @workgroup_size(1)
fn store(@builtin(global_invocation_id) id: vec3u) {
    textureStore(screen, id.xy, vec4f(f32(count % 200u) / 255.0, 0.5, 0.0, 1.0));
    let cell = vec3u(id.xy % 4u, id.x / 4u % 4u);
    if (id.x < 16u && id.y < 4u) {
        textureStore(volume, cell, textureLoad(volume, cell) + 1.0);
    }
    if (id.x < 16u && id.y == 0u) {
        textureStore(line, id.x, textureLoad(line, id.x) + id.x);
    }
}

@compute @workgroup_size(1)
fn infer() {
    arguments[0] = weights[count % arrayLength(&weights)] + count;
}

// Which workgroup gets which ticket is up to the scheduler.
@compute @workgroup_size(1)
fn race(@builtin(workgroup_id) id: vec3u) {
    var x = f32(id.x);
    for (var round = 0u; round < 200u; round++) {
        x = fract(x * 3.7 + 0.1);
    }
    atomicStore(&tickets[1u + id.x], atomicAdd(&tickets[0], 1u) + u32(x > 2.0));
}

@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0, 0.5, 1.0);
}

@vertex
fn mesh(@location(0) corner: vec2f, @builtin(instance_index) place: u32) -> @builtin(position) vec4f {
    return vec4f(corner + 0.3 * f32(place), 0.25, 1.0);
}

@fragment
fn tinted() -> @location(0) vec4f {
    return tint;
}

@fragment
fn green() -> @location(0) vec4f {
    return vec4f(0.0, 1.0, 0.0, 1.0);
}

@fragment
fn textured(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(image, vec2u(at.xy) % textureDimensions(image), 0);
}

@fragment
fn played(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(video, vec2u(at.xy) % 16u);
}
