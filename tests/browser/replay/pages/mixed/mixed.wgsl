struct Particle { place: vec3f, owner: u32, @align(16) charge: i32 }
struct Swarm { count: u32, particles: array<Particle> }

@group(0) @binding(0) var<storage, read_write> swarm: Swarm;
@group(0) @binding(1) var<storage, read_write> flags: array<u32>;

@compute @workgroup_size(4)
fn fill(@builtin(local_invocation_index) i: u32) {
    let speed = 0.5;
    let owner = 0u;
    let charge = 1;
    let flag = 0u;
    swarm.particles[i] = Particle(vec3f(1, 2, speed), owner, charge);
    flags[i] = flag;
}
