@group(0) @binding(0) var<storage, read_write> values: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32) {
  var value = values[index];
  for (var round = 0u; round < 200u; round++) {
    value = value * 1664525u + (value >> 7u) + 1013904223u;
  }
  values[index] = value;
}
