// Each pipeline uses the bindings that it needs. `GROUP` is replaced by a workgroup size.

@group(0) @binding(0) var<uniform> time: f32;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;
@group(0) @binding(3) var shadow: texture_depth_2d;
@group(0) @binding(4) var<storage, read_write> values: array<f32>;
@group(0) @binding(5) var<storage, read_write> table: array<f32>;

override ROUNDS = 16;

struct Corner { @builtin(position) at: vec4f, @location(0) uv: vec2f }

@vertex fn whole(@builtin(vertex_index) index: u32) -> Corner {
    let uv = 2 * vec2f(f32(index / 2), f32(index % 2));
    return Corner(vec4f(2 * uv - 1, 0, 1), uv);
}

@vertex fn city(@builtin(vertex_index) index: u32, @builtin(instance_index) house: u32)
    -> @builtin(position) vec4f {
    let plot = vec2f(f32(house % 60), f32((7 * house + house / 60) % 60));
    let cell = plot + 2 * vec2f(f32(index / 2), f32(index % 2));
    return vec4f(cell / 30 - 1, fract(f32(house) * 0.618 + time * 0.01), 1);
}

@fragment fn ground(given: Corner) -> @location(0) vec4f {
    let at = vec2u(given.at.xy + time) % textureDimensions(shadow);
    return vec4f(vec3f(textureLoad(shadow, at, 0)), 1);
}

@fragment fn stripes(given: Corner) -> @location(0) vec4f {
    return vec4f(fract(churned(given.uv.x + given.uv.y) + time / 97));
}

@fragment fn blur(given: Corner) -> @location(0) vec4f {
    let step = 1.2 / vec2f(textureDimensions(image));
    return (textureSample(image, linear, given.uv - step) + textureSample(image, linear, given.uv + step)) / 2;
}

@fragment fn gravel(given: Corner) -> @location(0) vec4f {
    var sum = vec4f(fract(time / 97));
    for (var layer = 0; layer < 8; layer++) {
        sum += textureSample(image, linear, given.uv * f32(5 + layer) + f32(layer) * 0.37);
    }
    return sum / 9;
}

fn churned(seed: f32) -> f32 {
    var value = seed;
    for (var round = 0; round < ROUNDS; round++) { value = fract(value * 1.37 + 0.11); }
    return value;
}

struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32 }

@compute @workgroup_size(GROUP) fn quantise(ids: Ids, @builtin(num_workgroups) groups: vec3u) {
    let at = (ids.group.y * groups.x + ids.group.x) * GROUP + ids.thread;
    values[at] = churned(values[at] + f32(at));
}

@compute @workgroup_size(64) fn fill(@builtin(global_invocation_id) id: vec3u) {
    table[id.x] = churned(f32(id.x));
}

@compute @workgroup_size(64) fn look_up(@builtin(global_invocation_id) id: vec3u) {
    values[id.x] += table[id.x] + 1;
}
