@group(0) @binding(0) var<uniform> rounds: u32;
@group(0) @binding(1) var<storage, read_write> results: array<f32>;
@group(0) @binding(2) var tiles: texture_2d<f32>;

// Each round needs the last, the map has no closed form, and the count is known only at run time.
// So no compiler can shorten the loop, as long as its result is used.
fn churn(seed: f32, count: u32) -> f32 {
    var x = seed;
    for (var round = 0u; round < count; round++) {
        x = fract(x * 3.7 + seed);
    }
    return x;
}

@compute @workgroup_size(64)
fn work(@builtin(global_invocation_id) id: vec3u) {
    results[id.x] = churn(f32(id.x) * 1e-6, rounds);
}

@fragment
fn hot_corner(in: ScreenPoint) -> @location(0) vec4f {
    let hot = max(in.uv.x, in.uv.y) < 0.25;
    // A whole inner loop is repeated, so that its set-up is also multiplied by 8.
    var grain = in.uv.x + in.uv.y * 0.37;
    for (var turn = 0u; turn < select(1u, 8u, hot); turn++) {
        grain = churn(grain, rounds);
    }
    let from_centre = abs(fract(in.uv * 4.0) - 0.5);
    let inside = step(max(from_centre.x, from_centre.y), 0.47);
    let tile = select(vec3f(0.11, 0.16, 0.25), vec3f(0.96, 0.45, 0.22), hot);
    return vec4f(mix(vec3f(0.04, 0.05, 0.08), tile + grain * 0.012, inside), 1.0);
}

struct Layer {
    @builtin(position) position: vec4f,
    // From 0 to 1 in x across this layer's strip.
    @location(0) strip: vec2f,
    @location(1) texel: vec2f,
    @location(2) @interpolate(flat) tint: vec3f,
}

// Each of the eight layers covers the screen and costs the same, but adds light to one strip only.
@vertex
fn layer_corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) layer: u32) -> Layer {
    var tints = array(
        vec3f(0.31, 0.62, 0.98), vec3f(0.24, 0.80, 0.62),
        vec3f(0.98, 0.78, 0.29), vec3f(0.72, 0.52, 0.96),
    );
    var draw_of_layer = array(0, 1, 1, 1, 1, 2, 3, 3);
    let corner = screen_corner(vertex);
    return Layer(
        corner.position,
        vec2f(corner.uv.x * 8.0 - f32(layer), corner.uv.y),
        corner.uv * vec2f(1.0, 1.0 / 0.86) * vec2f(textureDimensions(tiles)),
        tints[draw_of_layer[layer]],
    );
}

@fragment
fn layer(in: Layer) -> @location(0) vec4f {
    let grain = churn(in.texel.x * 0.01 + in.strip.y, rounds);
    let picture = textureLoad(tiles, vec2u(in.texel), 0).rgb;
    let in_key = abs(in.strip.x - 0.5) < 0.44 && abs(in.strip.y - 0.925) < 0.045;
    let key = select(vec3f(0.04, 0.05, 0.08), in.tint, in_key);
    let light = select(key, picture, in.strip.y < 0.86) + grain * 0.004;
    return vec4f(light * f32(in.strip.x >= 0.0 && in.strip.x < 1.0), 0.0);
}
