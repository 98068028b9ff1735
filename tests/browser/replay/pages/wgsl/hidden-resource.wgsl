// A parameter hides a resource that only a helper uses.
@group(0) @binding(0) var<storage, read_write> id: array<u32>;

fn put(at: u32) { id[at] = at * 3; }

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) { put(id.x + 1); }
