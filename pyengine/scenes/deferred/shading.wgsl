@group(0) @binding(1) var<storage> lights: array<Light>;
@group(0) @binding(2) var<storage> masks: array<u32>;
@group(0) @binding(3) var materials: texture_2d<f32>;
@group(0) @binding(4) var normals: texture_2d<f32>;
@group(0) @binding(5) var distances: texture_2d<f32>;
@group(0) @binding(6) var backdrop: texture_2d<f32>;
@group(0) @binding(7) var smoothly: sampler;

const NIGHT = vec3f(0.005, 0.008, 0.022);
const ORB_CENTRE = vec3f(0.0, 1.85, 0.0);
const ORB_RADIUS = 1.3;

@fragment
fn lighting(in: ScreenPoint) -> @location(0) vec4f {
    let pixel = vec2u(in.position.xy);
    let distance = textureLoad(distances, pixel, 0).r;
    let material = textureLoad(materials, pixel, 0);
    let normal = normalize(textureLoad(normals, pixel, 0).xyz * 2.0 - 1.0);
    let point = vec3f(view_slope(in.uv), 1.0) * max(distance, NEAR);
    let to_eye = -normalize(point);
    let tile = pixel / TILE_SIDE;
    let words = words_per_tile();
    let first_word = (tile.y * tile_counts().x + tile.x) * words;

    var total = material.rgb * vec3f(0.016, 0.026, 0.06) * (1.0 + normal.y * 0.8);
    var word = 0u;
    loop {
        for (var mask = masks[first_word + word]; mask != 0u; mask &= mask - 1u) {
            let light = lights[word * 32u + firstTrailingBit(mask)];
            let offset = light.position - point;
            let squared = dot(offset, offset);
            let to_light = offset * inverseSqrt(squared);
            let window = saturate(1.0 - squared / (light.radius * light.radius));
            let arriving = saturate(dot(normal, to_light)) * window * window / (squared + 0.6);
            let gloss = 0.06 * highlight(normal, to_light, to_eye, max(material.a, 0.1));
            total += light.colour * arriving * (material.rgb + gloss);
        }
        word++;
        continuing { break if word == words; }
    }
    let haze = select(1.0, smoothstep(16.0, 30.0, distance), distance > 0.0);
    return pack_light(mix(total, NIGHT, haze));
}

struct Glass {
    @builtin(position) clip: vec4f,
    @location(0) view: vec3f,
    @location(1) normal: vec3f,
}

@vertex
fn orb(@location(0) position: vec3f, @location(1) normal: vec3f) -> Glass {
    let view = to_view(ORB_CENTRE + position * ORB_RADIUS);
    return Glass(view_to_clip(view), view, direction_to_view(normal));
}

// A glass ball shows what is behind it, small and upside down.
@fragment
fn glass(in: Glass) -> @location(0) vec4f {
    let normal = normalize(in.normal);
    let to_eye = -normalize(in.view);
    let bent = normal.xy * (0.5 + 0.6 * dot(normal.xy, normal.xy));
    let uv = vec2f(0.5, 0.55) - bent * frame.zoom * vec2f(0.2, -0.14);
    let behind = unpack_light(textureSampleLevel(backdrop, smoothly, uv, 0.0).rgb);
    let moon = highlight(normal, normalize(vec3f(-0.6, 0.7, -0.4)), to_eye, 0.2) * 0.02;
    let rim = vec3f(0.25, 0.5, 1.0) * (fresnel(normal, to_eye) * 1.5 + 0.025);
    return pack_light(behind * 1.3 + rim + moon);
}

struct Flame {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) colour: vec3f,
}

@vertex
fn lantern(@builtin(vertex_index) vertex: u32) -> Flame {
    let light = lights[vertex / 6u];
    let offset = vec2f(quad_corner(vertex)) * 2.0 - 1.0;
    let radius = 0.09 * pow(max(frame.settings.x / 32.0, 1.0), -0.35);
    let view = light.position + vec3f(offset * radius, 0.0);
    return Flame(view_to_clip(view), offset, normalize(light.colour));
}

@fragment
fn flame(in: Flame) -> @location(0) vec4f {
    let heat = 1.0 - dot(in.offset, in.offset);
    if heat < 0.0 {
        discard;
    }
    return pack_light(in.colour * (1.0 + 14.0 * heat));
}
