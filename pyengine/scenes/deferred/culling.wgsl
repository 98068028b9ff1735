@group(0) @binding(1) var<storage, read_write> lights: array<Light>;
@group(0) @binding(2) var distances: texture_2d<f32>;
// The nearest and farthest surface in each tile.
@group(0) @binding(3) var<storage, read_write> ranges: array<vec2f>;
@group(0) @binding(4) var<storage, read_write> masks: array<u32>;

@compute @workgroup_size(64)
fn move_lights(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&lights) {
        return;
    }
    var palette = array(
        vec3f(1.0, 0.40, 0.06), vec3f(1.0, 0.08, 0.30),
        vec3f(0.10, 0.30, 1.3), vec3f(0.03, 0.80, 0.70),
    );
    let index = f32(id.x);
    let chance = random3(id.x);
    let distance = sqrt(4.0 + 85.0 * index / frame.settings.x);
    let angle = index * GOLDEN_ANGLE + frame.time * (0.5 + chance.x * 0.5) / distance;
    let height = 0.85 + 0.3 * sin(frame.time * (0.6 + chance.y) + index);
    // More lights are smaller and dimmer, so that the courtyard stays about as bright.
    let crowding = max(frame.settings.x / 32.0, 1.0);
    let radius = 2.6 * frame.settings.y * pow(crowding, -0.16);
    // Neighbours have like colours, which many lights would otherwise add up to grey.
    let hue = fract(angle / TAU + distance * 0.07 + chance.z * 0.25 / crowding) * 4.0;
    let blend = smoothstep(0.3, 0.7, fract(hue));
    let tint = mix(palette[u32(hue) % 4u], palette[(u32(hue) + 1u) % 4u], blend);
    let colour = tint * 3.0 * pow(crowding, -0.65) / frame.settings.y;
    lights[id.x] = Light(to_view(turn_y(vec3f(distance, height, 0.0), angle)), radius, colour);
}

fn tile_origin(tile: u32) -> vec2u {
    return vec2u(tile % tile_counts().x, tile / tile_counts().x) * TILE_SIDE;
}

@compute @workgroup_size(64)
fn tile_depths(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&ranges) {
        return;
    }
    let origin = tile_origin(id.x);
    let last = vec2u(frame.size) - 1u;
    var range = vec2f(1e9, 0.0);
    for (var pixel = 0u; pixel < TILE_SIDE * TILE_SIDE; pixel++) {
        let at = min(origin + vec2u(pixel % TILE_SIDE, pixel / TILE_SIDE), last);
        let distance = textureLoad(distances, at, 0).r;
        range = vec2f(min(range.x, select(1e9, distance, distance > 0.0)), max(range.y, distance));
    }
    ranges[id.x] = range;
}

// A thread tests 32 lights against the box around one tile's surfaces.
@compute @workgroup_size(64)
fn cull_lights(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&masks) {
        return;
    }
    let tile = id.x / words_per_tile();
    let first = id.x % words_per_tile() * 32u;
    let range = ranges[tile];
    let a = view_slope(vec2f(tile_origin(tile)) / frame.size);
    let b = view_slope(vec2f(tile_origin(tile) + TILE_SIDE) / frame.size);
    let low = vec3f(min(min(a, b) * range.x, min(a, b) * range.y), range.x);
    let high = vec3f(max(max(a, b) * range.x, max(a, b) * range.y), range.y);
    var mask = 0u;
    for (var bit = 0u; bit < min(32u, arrayLength(&lights) - first); bit++) {
        let light = lights[first + bit];
        let gap = max(max(low - light.position, light.position - high), vec3f(0.0));
        mask |= u32(length(gap) < light.radius || frame.settings.z == 0.0) << bit;
    }
    masks[id.x] = mask;
}
