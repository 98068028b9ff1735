@group(0) @binding(0) var<uniform> place: vec4f;

@vertex fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
  return vec4f(place.xy + 0.05 * vec2f(f32(corner / 2), f32(corner % 2)), 0, 1);
}

@fragment fn fragment() -> @location(0) vec4f {
  return vec4f(1);
}

@group(0) @binding(0) var<storage, read_write> total: u32;
@group(0) @binding(1) var<storage> addends: array<u32>;

@compute @workgroup_size(1) fn add() {
  total += addends[0];
}
