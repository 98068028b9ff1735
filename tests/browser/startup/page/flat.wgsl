const LIGHTS = 1;

@vertex
fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i / 2) * 0.1, f32(i % 2) * 0.1, 0, 1);
}

@fragment
fn shade(@builtin(position) p: vec4f) -> @location(0) vec4f {
  var c = p.xyz * LIGHTS;
  // MORE
  return vec4f(c, 1);
}
