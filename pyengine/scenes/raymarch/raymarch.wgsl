// frame.settings holds the most steps, the layers of carving, whether the floor reflects, and the
// rays for each pixel.

const CENTRE = vec3f(0.0, 1.65, 0.0);
const RADIUS = 1.45;
const CORE_RADIUS = 0.62;
const EMBER = vec3f(1.0, 0.33, 0.06);
const MISS = 1e4;

fn gyroid(point: vec3f) -> f32 {
    return dot(sin(point), cos(point.yzx));
}

// A maximum with a rounded corner.
fn carve(a: f32, b: f32, rounding: f32) -> f32 {
    let near = max(rounding - abs(a - b), 0.0);
    return max(a, b) + near * near / (4.0 * rounding);
}

// Roughly how far `point`, measured from the centre, is from the carved shell.
fn shell(point: vec3f) -> f32 {
    let drift = vec3f(0.0, frame.time * 0.35, 0.0);
    let hollow = abs(length(point) - (RADIUS - 0.17)) - 0.15;
    var distance = hollow;
    var scale = 4.2;
    var layer = 0.0;
    loop {
        // The first layer leaves ribbons, and the others drill ever finer holes in them.
        let wave = gyroid(point * scale + drift);
        let cut = select(wave - 0.85, abs(wave) - 0.42, layer == 0.0);
        distance = carve(distance, cut / (scale * 1.5), 0.25 / scale);
        scale *= 3.1;
        layer += 1.0;
        continuing { break if layer >= frame.settings.y; }
    }
    return distance;
}

// From the four corners of a tetrahedron. Unless `wanted` it stops early, because SwiftShader runs
// both sides of an `if`, and the sky would pay for it.
fn shell_normal(point: vec3f, wanted: bool) -> vec3f {
    var slope = vec3f(0.0);
    var corner = 0u;
    loop {
        let offset = vec3f((vec3u(9u, 12u, 10u) >> vec3u(corner)) & vec3u(1u)) * 2.0 - 1.0;
        slope += offset * shell(point + offset * 0.003);
        corner++;
        continuing { break if corner == 4u || !wanted; }
    }
    return normalize(slope);
}

// Where a ray enters and leaves a ball at the origin, or MISS twice.
fn through_ball(origin: vec3f, direction: vec3f, radius: f32) -> vec2f {
    let middle = -dot(origin, direction);
    let squared = middle * middle - dot(origin, origin) + radius * radius;
    let half = sqrt(max(squared, 0.0));
    return select(vec2f(MISS), vec2f(middle - half, middle + half), squared > 0.0 && middle > 0.0);
}

fn sky(direction: vec3f) -> vec3f {
    let low = 1.0 / (1.0 + abs(direction.y) * 7.0);
    return mix(vec3f(0.003, 0.006, 0.02), vec3f(0.025, 0.10, 0.16), low * low);
}

fn shade_shell(point: vec3f, normal: vec3f, direction: vec3f) -> vec3f {
    let to_key = normalize(frame.up * 0.8 - frame.right * 0.7 - frame.forward * 0.35);
    let height = length(point);
    let unshadowed = saturate(0.6 + dot(point, to_key) * 0.5);
    let outside = smoothstep(RADIUS - 0.3, RADIUS, height) * unshadowed;
    let gloss = 0.08 * highlight(normal, to_key, -direction, 0.35);
    let key = saturate(dot(normal, to_key)) * (0.55 + gloss);
    let cool = vec3f(0.42, 0.75, 0.95) * (key + 0.04 + fresnel(normal, -direction) * 0.6);
    let inwards = saturate(0.3 - 0.7 * dot(normal, point) / height);
    return cool * outside + EMBER * inwards * inwards * 1.7;
}

// The orb over `behind`. Only rays that cross its bounds march, and those that graze it march most.
fn with_orb(start: vec3f, direction: vec3f, behind: vec3f) -> vec3f {
    let origin = start - CENTRE;
    let bounds = through_ball(origin, direction, RADIUS);
    let core = through_ball(origin, direction, CORE_RADIUS).x;
    let end = min(bounds.y, core);
    // The distance is only an estimate, so spare steps go into shorter, safer ones.
    let stride = min(1.0, 32.0 / frame.settings.x);
    var travelled = bounds.x;
    for (var step = 0.0; step < frame.settings.x && travelled < end; step += 1.0) {
        let gap = shell(origin + direction * travelled);
        if gap < 0.15 / frame.settings.x {
            break;
        }
        travelled += gap * stride;
    }
    let hit = travelled < end;
    if hit {
        let point = origin + direction * travelled;
        return shade_shell(point, shell_normal(point, hit), direction);
    }
    let nearest = cross(origin, direction);
    let squared = dot(nearest, nearest);
    let fire = 9.0 * saturate(1.0 - squared / (CORE_RADIUS * CORE_RADIUS));
    return behind + EMBER * (fire + 0.3 / (0.2 + squared * squared));
}

// The core's light falls through the shell, and throws the carving on the floor.
fn shade_floor(point: vec3f) -> vec3f {
    let offset = point - CENTRE;
    let nearness = inverseSqrt(dot(offset, offset));
    let through = smoothstep(-0.03, 0.08, shell(offset * nearness * (RADIUS - 0.17)));
    let falloff = 5.0 * nearness * nearness * nearness;
    return EMBER * (0.06 + through) * falloff + vec3f(0.003, 0.007, 0.014);
}

fn trace(direction: vec3f) -> vec3f {
    let distance = select(MISS, -frame.eye.y / direction.y, direction.y < -0.001);
    let on_floor = frame.eye + direction * distance;
    let floor_light = shade_floor(on_floor);
    let far = sky(direction);
    // Back to front: the ray that the floor reflects, if any, and then the eye's own.
    var reflected = frame.settings.z > 0.0 && distance < MISS;
    var light = far;
    loop {
        if !reflected {
            light = mix(floor_light + light * 0.22, far, saturate(distance / 60.0));
        }
        let start = select(frame.eye, on_floor, reflected);
        light = with_orb(start, direction * vec3f(1.0, select(1.0, -1.0, reflected), 1.0), light);
        let done = !reflected;
        reflected = false;
        continuing { break if done; }
    }
    return light;
}

@fragment
fn raymarch(in: ScreenPoint) -> @location(0) vec4f {
    var total = vec4f(0.0);
    var ray = 0.0;
    loop {
        let jitter = fract(0.5 + ray * vec2f(0.7548777, 0.5698403)) - 0.5;
        total += pack_light(trace(normalize(ray_through(in.uv + jitter / frame.size))));
        ray += 1.0;
        continuing { break if ray >= frame.settings.w; }
    }
    return total / ray;
}
