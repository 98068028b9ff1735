fn heavy(at: vec2f) -> vec3f {
  var x = vec3f(at, 0.5);
  for (var i = 0; i < 1500; i++) {
    x = fract(x * 3.7 + vec3f(at, 0.3));
  }
  return x * 0.2 + vec3f(0.0, 0.2, 0.6);
}
