// Short loops in these scenes test at their end, with `break if`. SwiftShader runs the body of a
// `for` loop once more with every lane masked, which doubles the cost of a loop of one turn.

const TAU = 6.2831853;
const GOLDEN_ANGLE = 2.3999632;

// As `VERTEX_LAYOUT` in meshes.py.
struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @builtin(instance_index) instance: u32,
}

// Three numbers from 0 to 1.
fn random3(seed: u32) -> vec3f {
    var bits = (seed + 1u) * vec3u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    bits = (bits ^ (bits >> vec3u(15u))) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> vec3u(12u))) * 0x297a2d39u;
    return vec3f(bits >> vec3u(8u)) / 16777216.0;
}

fn turn(point: vec2f, angle: f32) -> vec2f {
    let c = cos(angle);
    let s = sin(angle);
    return vec2f(c * point.x - s * point.y, s * point.x + c * point.y);
}

fn turn_y(point: vec3f, angle: f32) -> vec3f {
    let level = turn(point.xz, angle);
    return vec3f(level.x, point.y, level.y);
}

// A GGX highlight, with Kelemen's visibility term.
fn highlight(normal: vec3f, to_light: vec3f, to_eye: vec3f, roughness: f32) -> f32 {
    let halfway = normalize(to_light + to_eye);
    let alpha = roughness * roughness;
    let facing = dot(normal, halfway);
    let spread = facing * facing * (alpha * alpha - 1.0) + 1.0;
    let grazing = max(dot(to_light, halfway), 0.3);
    return alpha * alpha / (4.0 * spread * spread * grazing * grazing);
}

fn fresnel(normal: vec3f, to_eye: vec3f) -> f32 {
    let edge = 1.0 - saturate(dot(normal, to_eye));
    return edge * edge * edge * edge;
}

// Squeezes any brightness into 0 to 1. It then fits 8 bits, which software adapters draw and filter
// much faster than floats, and a multisample resolve smooths even the brightest edges.
fn pack_light(light: vec3f) -> vec4f {
    let positive = max(light, vec3f(0.0));
    return vec4f(sqrt(positive / (1.0 + positive)), 1.0);
}

fn unpack_light(packed: vec3f) -> vec3f {
    let squared = packed * packed;
    return squared / max(1.0 - squared, vec3f(0.03));
}

// Which corner of a unit square a vertex is, when every six vertices make one square.
fn quad_corner(vertex: u32) -> vec2u {
    return (vec2u(0x32u, 0x2cu) >> vec2u(vertex % 6u)) & vec2u(1u);
}
