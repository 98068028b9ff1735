@vertex
fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(f32(index & 1u) * 1.5 - 0.9, f32(index >> 1u) * 1.5 - 0.9, 0.5, 1.0);
}

@fragment
fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return vec4f(fract(at.xy / 7.0), 0.5, 1.0);
}
