@group(0) @binding(0) var<uniform> place: vec4f;

@vertex fn vs(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
  return vec4f(place.xy + 0.01 * vec2f(f32(corner & 1), f32(corner >> 1)), 0, 1);
}

@fragment fn fs() -> @location(0) vec4f {
  return vec4f(1);
}
