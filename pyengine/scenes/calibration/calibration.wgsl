@group(0) @binding(0) var<uniform> rounds: u32;
@group(0) @binding(1) var<storage, read_write> results: array<f32>;
@group(0) @binding(2) var tiles: texture_2d<f32>;

const BLUE = vec3f(0.31, 0.62, 0.98);
const GREEN = vec3f(0.24, 0.80, 0.62);
const YELLOW = vec3f(0.98, 0.78, 0.29);
const VIOLET = vec3f(0.72, 0.52, 0.96);

// Each round needs the last, the map has no closed form, and the count is known only at run time.
// So no compiler can shorten the loop, as long as its result is used.
fn churn(seed: f32, count: u32) -> f32 {
    var x = seed;
    var round = 0u;
    loop {
        x = fract(x * 3.7 + seed);
        round++;
        continuing { break if round >= count; }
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
    let grain = churn(in.uv.x + in.uv.y * 0.37, rounds * select(1u, 8u, hot));
    let colour = select(vec3f(0.13, 0.18, 0.28), vec3f(0.96, 0.45, 0.22), hot);
    return vec4f(colour + grain * 0.004, 1.0);
}

struct Layer {
    @builtin(position) position: vec4f,
    // From -1 to 1 across a block of the picture.
    @location(0) in_block: vec2f,
    @location(1) @interpolate(flat) light: vec3f,
}

// A layer covers the screen with 8 by 5 cells. All cost the same, but only one column adds light:
// four rows of hot-corner's result, and a block in the colour of the layer's draw. Colours are
// found here, since a texture read for each pixel would triple the time on a software adapter.
@vertex
fn layer_corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Layer {
    var tints = array(BLUE, GREEN, GREEN, GREEN, GREEN, YELLOW, VIOLET, VIOLET);
    let cell = vec2u(vertex / 6u % 8u, vertex / 48u);
    let corner = vec2f(quad_corner(vertex));
    let grid = vec2f(cell) + corner;
    let uv = vec2f(grid.x / 8.0, min(grid.y * 0.22, 1.0));
    let position = vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);
    let lit = f32(cell.x == index);
    if cell.y == 4u {
        return Layer(position, (corner * 2.0 - 1.0) * vec2f(1.04, 1.4), tints[index] * lit);
    }
    let texel = (cell * 2u + 1u) * textureDimensions(tiles) / vec2u(16u, 8u);
    let in_block = vec2f(corner.x + f32(cell.x % 2u) - 1.0, (corner.y * 2.0 - 1.0) * 1.03);
    return Layer(position, in_block, textureLoad(tiles, texel, 0).rgb * lit);
}

@fragment
fn layer(in: Layer) -> @location(0) vec4f {
    let inside = step(max(abs(in.in_block.x), abs(in.in_block.y)), 0.96);
    return vec4f(in.light * (inside + churn(in.in_block.x, rounds) * 0.004), 0.0);
}
