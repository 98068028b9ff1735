// frame.settings holds the number of pillars, the shadow samples, and the shadow map's side.

struct Model {
    position: vec3f,
    scale: f32,
    colour: vec3f,
    roughness: f32,
    metal: f32,
    glow: f32,
    tilt: f32,
    orbit: f32,
}

@group(0) @binding(1) var<storage> models: array<Model>;
@group(0) @binding(2) var shadow_map: texture_depth_2d;
@group(0) @binding(3) var nearer: sampler_comparison;

const TO_SUN = normalize(vec3f(-0.85, 0.46, -0.2));
const SUN_RIGHT = normalize(cross(vec3f(0.0, 1.0, 0.0), TO_SUN));
const SUN_UP = cross(TO_SUN, SUN_RIGHT);
const SUNLIGHT = vec3f(2.3, 1.35, 0.72);
// Half the width and height of what the shadow map covers.
const SHADOW_REACH = vec2f(13.0, 8.0);
const LAMP = vec3f(0.0, 4.1, 0.0);
const FIELD_INSIDE = 6.7;
const FIELD_OUTSIDE = 12.0;

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) colour: vec3f,
    // Roughness, metal and glow.
    @location(3) @interpolate(flat) finish: vec3f,
}

fn surface(world: vec3f, normal: vec3f, colour: vec3f, finish: vec3f) -> Surface {
    return Surface(view_to_clip(to_view(world)), world, normal, colour, finish);
}

fn place_model(in: Vertex) -> Surface {
    let model = models[in.instance];
    let angle = model.orbit * frame.time;
    let tilted = vec3f(turn(in.position.xy, model.tilt), in.position.z);
    let normal = turn_y(vec3f(turn(in.normal.xy, model.tilt), in.normal.z), angle);
    let world = turn_y(tilted * model.scale + model.position, angle);
    return surface(world, normal, model.colour, vec3f(model.roughness, model.metal, model.glow));
}

// A sunflower spiral fills the field evenly with any number of pillars.
fn place_pillar(in: Vertex) -> Surface {
    let count = frame.settings.x;
    let index = f32(in.instance);
    let chance = random3(in.instance);
    let area = FIELD_OUTSIDE * FIELD_OUTSIDE - FIELD_INSIDE * FIELD_INSIDE;
    let radius = sqrt(FIELD_INSIDE * FIELD_INSIDE + area * index / count);
    let centre = turn(vec2f(radius, 0.0), fract(index * (GOLDEN_ANGLE / TAU)) * TAU);
    let swell = sin(centre.x * 0.45 + frame.time * 0.7) * sin(centre.y * 0.4 - frame.time * 0.5);
    let height = 0.45 + 0.35 * swell + chance.x * chance.x * 0.7;
    let lantern = chance.y > 0.94;
    let width = min(0.8 * sqrt(area / count), 0.8) * select(1.0, 0.45, lantern);
    let world = in.position * vec3f(width, height, width) + vec3f(centre.x, 0.0, centre.y);
    if lantern && in.normal.y > 0.5 {
        return surface(world, in.normal, vec3f(0.08, 0.75, 1.0), vec3f(0.5, 0.0, 2.5));
    }
    let colour = mix(vec3f(0.03, 0.09, 0.17), vec3f(0.12, 0.23, 0.32), chance.z);
    return surface(world, in.normal, colour, vec3f(0.55, 0.0, 0.0));
}

fn seen_from_sun(world: vec3f) -> vec3f {
    let across = vec2f(dot(world, SUN_RIGHT), dot(world, SUN_UP)) / SHADOW_REACH;
    return vec3f(across, 0.5 - dot(world, TO_SUN) / 80.0);
}

@vertex
fn cast_model(in: Vertex) -> @builtin(position) vec4f {
    return vec4f(seen_from_sun(place_model(in).world), 1.0);
}

@vertex
fn cast_pillar(in: Vertex) -> @builtin(position) vec4f {
    return vec4f(seen_from_sun(place_pillar(in).world), 1.0);
}

@vertex
fn show_model(in: Vertex) -> Surface {
    return place_model(in);
}

@vertex
fn show_pillar(in: Vertex) -> Surface {
    return place_pillar(in);
}

// The share of samples, on a spiral around the point, that the sun reaches.
fn sunlit(world: vec3f, normal: vec3f) -> f32 {
    let taps = frame.settings.y;
    let point = seen_from_sun(world + normal * (0.05 + 16.0 / frame.settings.z));
    let uv = point.xy * vec2f(0.5, -0.5) + 0.5;
    var direction = vec2f(0.03, 0.0);
    var lit = 0.0;
    var tap = 0.0;
    loop {
        let offset = direction * sqrt(tap / taps) / SHADOW_REACH;
        lit += textureSampleCompareLevel(shadow_map, nearer, uv + offset, point.z);
        direction = turn(direction, GOLDEN_ANGLE);
        tap += 1.0;
        continuing { break if tap >= taps; }
    }
    return select(lit / taps, 1.0, max(abs(point.x), abs(point.y)) > 0.99);
}

fn sky_light(direction: vec3f) -> vec3f {
    let towards_sun = dot(direction, TO_SUN) * 0.5 + 0.5;
    let warmth = towards_sun * towards_sun * towards_sun;
    let horizon = mix(vec3f(0.03, 0.05, 0.15), vec3f(0.95, 0.28, 0.09), warmth);
    let low = 1.0 / (1.0 + max(direction.y * 7.0, direction.y * -30.0));
    return mix(vec3f(0.004, 0.012, 0.045), horizon, low * low);
}

@fragment
fn shade(in: Surface) -> @location(0) vec4f {
    let normal = normalize(in.normal);
    let to_eye = normalize(frame.eye - in.world);
    let metal = in.finish.y;

    let gloss = mix(vec3f(0.04), in.colour, metal) * highlight(normal, TO_SUN, to_eye, in.finish.x);
    let sun = SUNLIGHT * saturate(dot(normal, TO_SUN)) * sunlit(in.world, normal);
    let to_lamp = LAMP - in.world;
    let falloff = inverseSqrt(dot(to_lamp, to_lamp) + 1.0);
    let lamp = vec3f(5.5, 2.0, 0.45) * saturate(dot(normal, to_lamp) * falloff) * falloff * falloff;
    // Less of the sky reaches the ground between the pillars.
    let openness = saturate(0.5 + in.world.y * 0.6);
    let ambient = vec3f(0.09, 0.14, 0.28) * (0.7 + 0.3 * normal.y) * openness;
    let diffuse = (sun * (1.0 - 0.6 * metal) + lamp + ambient + in.finish.z) * in.colour;

    let haze = smoothstep(70.0, 900.0, dot(in.world.xz, in.world.xz));
    return pack_light(mix(diffuse + sun * gloss, sky_light(-to_eye), haze));
}

// Two ranges of hills stand on the horizon, over their reflection in the water.
@fragment
fn sky(in: ScreenPoint) -> @location(0) vec4f {
    let direction = normalize(ray_through(in.uv));
    let phases = direction.x * vec4f(2.3, 7.1, 3.7, 11.3)
        + direction.z * vec4f(1.9, -5.3, -2.9, 9.7);
    let peaks = abs(fract(phases) - 0.5);
    let ridges = peaks.xz * vec2f(0.09, 0.035) + peaks.yw * vec2f(0.03, 0.014) + vec2f(0.008, 0.0);
    let height = max(direction.y, direction.y * -2.0);
    let hills = saturate((ridges - height) * frame.size.y * frame.zoom.y * 0.5);
    let shade = (1.0 - 0.55 * hills.x) * (1.0 - 0.6 * hills.y);
    return pack_light(mix(vec3f(0.012, 0.014, 0.05), sky_light(direction), shade));
}
