struct Inputs { size: vec2f, time: f32, waves: f32 }
@group(0) @binding(0) var<uniform> inputs: Inputs;

// One triangle that covers the screen.
@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}

@fragment fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  let point = (pixel.xy - inputs.size / 2) / inputs.size.y;
  var height = 0.0;
  for (var wave = 0.0; wave < inputs.waves; wave += 1) {
    height += sin(40 * distance(point, 0.4 * vec2f(cos(wave), sin(wave))) - 3 * inputs.time);
  }
  return vec4f(0.5 + 0.5 * cos(height / sqrt(inputs.waves) + vec3f(2, 1, 0)), 1);
}
