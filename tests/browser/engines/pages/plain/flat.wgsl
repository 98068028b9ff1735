@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(f32(index % 3 == 1), f32(index % 3 == 2), 0, 1);
}

@fragment
fn fragment() -> @location(0) vec4f {
  return vec4f(1);
}
