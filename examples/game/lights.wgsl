@group(0) @binding(0) var<storage, read_write> moved: array<vec2f>;
@group(0) @binding(1) var<storage, read> lights: array<vec2f>;

@compute @workgroup_size(1)
fn orbit(@builtin(global_invocation_id) id: vec3u) {
  let angle = atan2(moved[id.x].y, moved[id.x].x) + 0.01;
  moved[id.x] = length(moved[id.x]) * vec2f(cos(angle), sin(angle));
}

struct Corner {
  @builtin(position) position: vec4f,
  @location(0) place: vec2f,
}

// Instance 0 covers the screen, and instance 1 its lower half.
@vertex
fn quad(@builtin(vertex_index) index: u32, @builtin(instance_index) part: u32) -> Corner {
  let place = vec2f(f32(index & 1) * 2 - 1, f32(index >> 1) * (2 - f32(part)) - 1);
  return Corner(vec4f(place, 0, 1), place);
}

@fragment
fn sky(corner: Corner) -> @location(0) vec4f {
  return vec4f(0.1, 0.2, 0.5 - 0.3 * corner.place.y, 1);
}

// Every pixel visits every light, however far away it is.
@fragment
fn ground(corner: Corner) -> @location(0) vec4f {
  var glow = vec3f(0);
  for (var index = 0u; index < arrayLength(&lights); index++) {
    let tint = 0.6 + 0.4 * cos(f32(index) + vec3f(0, 2, 4));
    glow += tint * exp(-14 * distance(corner.place, lights[index]));
  }
  return vec4f(glow, 1);
}
