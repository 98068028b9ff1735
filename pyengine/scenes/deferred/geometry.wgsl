const PAWNS = 36.0;
const SPIRES = 14.0;

struct Surface {
    @builtin(position) clip: vec4f,
    // In view space, with the distance ahead in w.
    @location(0) normal: vec4f,
    @location(1) plan: vec2f,
    // Colour and roughness.
    @location(2) @interpolate(flat) material: vec4f,
}

struct GBuffer {
    @location(0) material: vec4f,
    @location(1) normal: vec4f,
    // 0 where nothing was drawn.
    @location(2) distance: f32,
}

fn surface(world: vec3f, normal: vec3f, material: vec4f) -> Surface {
    let view = to_view(world);
    let facing = vec4f(direction_to_view(normal), view.z);
    return Surface(view_to_clip(view), facing, world.xz, material);
}

@vertex
fn pawn(in: Vertex) -> Surface {
    let outer = f32(in.instance % 3u != 0u);
    let radius = 0.3 + 0.28 * random3(in.instance).x;
    let centre = turn_y(vec3f(3.3 + 4.6 * outer, radius, 0.0), f32(in.instance) * TAU / PAWNS);
    return surface(centre + in.position * radius, in.normal, vec4f(0.8, 0.8, 0.82, 0.35));
}

@vertex
fn spire(in: Vertex) -> Surface {
    let angle = f32(in.instance) * TAU / SPIRES;
    let world = turn_y(in.position + vec3f(5.6, 0.0, 0.0), angle);
    return surface(world, turn_y(in.normal, angle), vec4f(0.75, 0.72, 0.7, 0.6));
}

@vertex
fn dais(in: Vertex) -> Surface {
    return surface(in.position, in.normal, vec4f(0.8, 0.7, 0.55, 0.45));
}

@vertex
fn ground(in: Vertex) -> Surface {
    return surface(in.position, in.normal, vec4f(0.42, 0.43, 0.48, 0.4));
}

fn write(in: Surface, material: vec4f) -> GBuffer {
    return GBuffer(material, vec4f(normalize(in.normal.xyz) * 0.5 + 0.5, 1.0), in.normal.w);
}

@fragment
fn plain(in: Surface) -> GBuffer {
    return write(in, in.material);
}

// A chequer, whose edges are blurred by a pixel so that they do not crawl.
@fragment
fn paving(in: Surface) -> GBuffer {
    let squares = in.plan * 0.45;
    let pixels_from_edge = (abs(fract(squares) - 0.5) - 0.25) / fwidth(squares);
    let sides = clamp(pixels_from_edge, vec2f(-0.5), vec2f(0.5));
    return write(in, in.material * vec4f(vec3f(1.0 + sides.x * sides.y * 1.3), 1.0));
}
