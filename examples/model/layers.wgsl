override WIDTH: u32;

@group(0) @binding(0) var<storage, read> given: array<f32>;
@group(0) @binding(1) var<storage, read_write> result: array<f32>;
@group(0) @binding(2) var<storage, read> weights: array<f32>;

// A thread for each value, and a row of WIDTH values for each token.
@compute @workgroup_size(64)
fn MatMul(@builtin(global_invocation_id) id: vec3u) {
  var sum = 0.0;
  for (var k = 0u; k < WIDTH; k++) {
    sum += given[id.y * WIDTH + k] * weights[k * WIDTH + id.x];
  }
  result[id.y * WIDTH + id.x] = sum;
}

@compute @workgroup_size(64)
fn Gelu(@builtin(global_invocation_id) id: vec3u) {
  let x = given[id.y * WIDTH + id.x];
  result[id.y * WIDTH + id.x] = x / (1 + exp(-1.702 * x));
}

// Every thread adds up its whole row again, where one sum for each row would do.
@compute @workgroup_size(64)
fn Softmax(@builtin(global_invocation_id) id: vec3u) {
  var sum = 0.0;
  for (var k = 0u; k < WIDTH; k++) {
    sum += exp(given[id.y * WIDTH + k]);
  }
  result[id.y * WIDTH + id.x] = exp(given[id.y * WIDTH + id.x]) / sum;
}
