// frame.settings holds the number of lights, their reach, and whether to cull them.

struct Light {
    // In view space, like the G-buffer.
    position: vec3f,
    radius: f32,
    colour: vec3f,
}

const TILE_SIDE = 16u;

fn tile_counts() -> vec2u {
    return (vec2u(frame.size) + TILE_SIDE - 1u) / TILE_SIDE;
}

// A tile's lights are a bit mask, so no list can overflow.
fn words_per_tile() -> u32 {
    return (u32(frame.settings.x) + 31u) / 32u;
}
