// frame.settings holds the number of particles, the turbulence waves, and the spark size.

struct Particle {
    position: vec3f,
    // From 0 at birth to 1 at death.
    age: f32,
    velocity: vec3f,
    // 0 in a new buffer.
    births: u32,
}

@group(0) @binding(1) var<storage, read_write> moving: array<Particle>;

const STEP_S = 1.0 / 60.0;
const LIFE_S = 3.0;
const ARMS = 3u;
const SPIN = 0.22;

// Each wave pushes at right angles to its own direction, so the flow swirls and never piles up.
fn turbulence(point: vec3f) -> vec3f {
    var flow = vec3f(0.0);
    var along = vec2f(1.0, 0.0);
    for (var wave = 1.0; wave <= frame.settings.y; wave += 1.0) {
        let phase = dot(point.xz, along) * (0.7 + 0.6 * wave) + frame.time * 0.4 + wave * 1.7;
        flow += vec3f(-along.y, 0.6, along.x) * sin(phase) / (1.5 + wave);
        along = turn(along, GOLDEN_ANGLE);
    }
    return flow;
}

fn advance(old: Particle, seconds: f32) -> Particle {
    let radius = length(old.position.xz);
    let spin = SPIN + 0.25 / (0.3 + radius * radius);
    let orbit = vec3f(-old.position.z, 0.0, old.position.x) * spin;
    let wind = orbit + turbulence(old.position) * min(radius * 0.12, 0.5);
    let velocity = mix(old.velocity, wind, min(seconds * 3.0, 1.0));
    let age = old.age + seconds / LIFE_S;
    return Particle(old.position + velocity * seconds, age, velocity, old.births);
}

// On a spiral arm, as it stood at `time`.
fn born(index: u32, births: u32, time: f32) -> Particle {
    let chance = random3(index * 613u + births);
    let scatter = random3(index * 613u + births + 0x51ed27u) * 2.0 - 1.0;
    let radius = 0.15 + 7.0 * chance.x * (0.35 + 0.65 * chance.x);
    let angle = f32(index % ARMS) * TAU / f32(ARMS) - 3.3 * log(0.6 + radius) + time * SPIN;
    let spread = (0.5 + 0.22 * radius) * (0.12 + chance.y * chance.y * chance.y);
    let position = turn_y(vec3f(radius, 0.0, 0.0), angle) + scatter * vec3f(1.0, 0.4, 1.0) * spread;
    return Particle(position, 0.0, vec3f(0.0), births + 1u);
}

@compute @workgroup_size(64)
fn simulate(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&moving) {
        return;
    }
    var particle = moving[id.x];
    var seconds = STEP_S;
    if particle.births == 0u || particle.age >= 1.0 {
        // First lives start part of the way through, so that the first frame looks like any other.
        seconds += f32(particle.births == 0u) * fract(f32(id.x % 4099u) * 0.618034) * LIFE_S;
        particle = born(id.x, particle.births, frame.time - seconds);
    }
    moving[id.x] = advance(particle, seconds);
}
