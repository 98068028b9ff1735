const tokens = Number(new URLSearchParams(location.search).get("tokens") ?? 64);
const adapter = await navigator.gpu.requestAdapter();
const device = await adapter.requestDevice();
const WIDTH = adapter.info.isFallbackAdapter ? 64 : 1024;
const module = device.createShaderModule({ code: await (await fetch("layers.wgsl")).text() });

const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
const values = (count) => Float32Array.from({ length: count }, (_, at) => Math.sin(at * at) / 16);
const tensor = (label, rows, usage = STORAGE | COPY_SRC | COPY_DST) =>
  device.createBuffer({ label, size: 4 * rows * WIDTH, usage });
const input = values(tokens * WIDTH);
const hidden = [tensor("hidden", tokens), tensor("hidden", tokens)];
const weights = tensor("weights", WIDTH);
const output = tensor("output", 1, MAP_READ | COPY_DST);
device.queue.writeBuffer(weights, 0, values(WIDTH * WIDTH));

const layers = ["MatMul", "Gelu", "MatMul", "Gelu", "MatMul", "Softmax"].map((entryPoint, at) => {
  const compute = { module, entryPoint, constants: { WIDTH } };
  const pipeline = device.createComputePipeline({ layout: "auto", compute });
  const buffers = [hidden[at % 2], hidden[1 - (at % 2)]];
  if (entryPoint === "MatMul") buffers.push(weights);
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  return [pipeline, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries })];
});

async function infer() {
  device.queue.writeBuffer(hidden[0], 0, input);
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass({ label: "network" });
  for (const [pipeline, bindGroup] of layers) {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindGroup);
    pass.dispatchWorkgroups(WIDTH / 64, tokens);
  }
  pass.end();
  encoder.copyBufferToBuffer(hidden[0], 0, output, 0, output.size);
  device.queue.submit([encoder.finish()]);
  await output.mapAsync(GPUMapMode.READ);
  const best = Math.max(...new Float32Array(output.getMappedRange()));
  output.unmap();
  return best;
}

for (;;) document.querySelector("output").value = await infer();
