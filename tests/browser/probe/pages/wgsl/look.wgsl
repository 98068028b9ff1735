// It shares a layout with work.wgsl, and only reads the buffer that the other writes.
@group(0) @binding(0) var<storage, read_write> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32) {
  sums[index] = sums[index] * 3u + values[index];
}
