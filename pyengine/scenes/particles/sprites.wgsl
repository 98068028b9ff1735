@group(0) @binding(2) var<storage> particles: array<Particle>;

// An instance of one triangle would leave most of a GPU's vertex lanes idle.
const SPRITES_PER_INSTANCE = 250u;

struct Sprite {
    @builtin(position) position: vec4f,
    // The dot fills the unit circle.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) light: vec3f,
}

// A corner of the triangle around a dot. `radius` is a fraction of the picture's height. A dot
// under a pixel would flicker, so it is drawn larger and dimmer.
fn dot_corner(vertex: u32, world: vec3f, radius: f32, light: vec3f) -> Sprite {
    let corner = f32(vertex % 3u) - 1.0;
    let offset = vec2f(corner * 1.732, 2.0 - 3.0 * abs(corner));
    let wanted = radius * frame.size.y * frame.zoom.y / 2.7;
    let pixels = max(wanted, 1.1);
    let clip = view_to_clip(to_view(world));
    let shift = offset * pixels * 2.0 / frame.size * clip.w;
    let dimming = wanted * wanted / (pixels * pixels);
    return Sprite(clip + vec4f(shift, 0.0, 0.0), offset, light * dimming);
}

@vertex
fn spark(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Sprite {
    let index = instance * SPRITES_PER_INSTANCE + vertex / 3u;
    let particle = particles[index];
    let chance = random3(index);
    let outwards = length(particle.position.xz) / 7.0 + (chance.x - 0.5) * 0.25;
    let inner = mix(vec3f(1.0, 0.48, 0.14), vec3f(0.85, 0.12, 0.45), saturate(outwards * 3.2));
    let colour = mix(inner, vec3f(0.08, 0.42, 1.3), saturate(outwards * 3.0 - 0.8));
    let fade = saturate(4.0 * particle.age * (1.0 - particle.age));
    // The galaxy gives about the same light whatever the number and size of its sparks.
    let fineness = inverseSqrt(max(frame.settings.x / 12000.0, 1.0));
    let size = frame.settings.z;
    let strength = fade * select(0.55, 4.0, chance.y > 0.97) * fineness / size;
    return dot_corner(vertex, particle.position, 0.0045 * size * sqrt(fineness), colour * strength);
}

@vertex
fn star(@builtin(vertex_index) vertex: u32) -> Sprite {
    let chance = random3(vertex / 3u);
    let direction = turn_y(vec3f(1.0, 0.1 - chance.y * 1.5, 0.0), chance.x * TAU);
    let light = vec3f(0.6, 0.7, 1.0) * (0.1 + chance.z * chance.z * chance.z);
    return dot_corner(vertex, direction * 200.0, 0.003, light);
}

@fragment
fn soft_dot(in: Sprite) -> @location(0) vec4f {
    return vec4f(in.light * saturate(1.0 - dot(in.offset, in.offset)), 0.0);
}

@vertex
fn core(@builtin(vertex_index) vertex: u32) -> Sprite {
    let offset = vec2f(quad_corner(vertex)) * 2.0 - 1.0;
    let world = vec3f(offset.x, 0.0, offset.y) * 8.0;
    return Sprite(view_to_clip(to_view(world)), offset, vec3f(1.0, 0.55, 0.25));
}

@fragment
fn halo(in: Sprite) -> @location(0) vec4f {
    let squared = dot(in.offset, in.offset);
    let edge = saturate(1.0 - squared);
    let light = in.light * 0.004 / (squared + 0.0012) + vec3f(0.012, 0.016, 0.075);
    return vec4f(light * edge * edge, 0.0);
}
