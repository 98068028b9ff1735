// Copies one buffer to another as fast as a kernel can: wide loads, next to one another.
@group(0) @binding(0) var<storage, read> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> copy: array<vec4u>;

// A workgroup moves 128 x 4 x 16 bytes.
@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let at = group.x * 512u + thread;
    let values = array(source[at], source[at + 128u], source[at + 256u], source[at + 384u]);
    copy[at] = values[0];
    copy[at + 128u] = values[1];
    copy[at + 256u] = values[2];
    copy[at + 384u] = values[3];
}
