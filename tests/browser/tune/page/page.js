// Runs one kernel in every frame, on a square of numbers: `?kernel=blur&side=256&group=8,8`.

const query = new URLSearchParams(location.search);
const [kernel, side] = [query.get("kernel") ?? "churn", Number(query.get("side") ?? 64)];
const group = (query.get("group") ?? "64").split(",").map(Number);
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
device.onuncapturederror = ({ error }) => console.error(error.message);

const text = await (await fetch("kernels.wgsl")).text();
const code = text.replaceAll("(GROUP)", `(${group.join(", ")})`).replace("SIDEu", `${side}u`);
const constants = query.has("rounds") ? { ROUNDS: Number(query.get("rounds")) } : {};
const compute = { module: device.createShaderModule({ code }), entryPoint: kernel, constants };
const pipeline = device.createComputePipeline({ label: kernel, layout: "auto", compute });

const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
const entries = ["input", "output"].map((label, binding) => ({
  binding,
  resource: { buffer: device.createBuffer({ label, size: 4 * side * side, usage }) },
}));
const values = new Float32Array(side * side);
for (let at = 0; at < values.length; at++) values[at] = (1 + (at % 997)) / 997;
if (!query.has("zeros")) device.queue.writeBuffer(entries[0].resource.buffer, 0, values);
const bound = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });

const [square, wide] = [[side, side], [values.length / 4]];
const grids = { blur: square, matmul: square, copy: wide, elementwise: wide };
const counts = (grids[kernel] ?? [values.length]).map((n, at) => Math.ceil(n / (group[at] ?? 1)));

async function frame() {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass({ label: "work" });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, bound);
  pass.dispatchWorkgroups(...counts);
  pass.end();
  device.queue.submit([encoder.finish()]);
  await device.queue.onSubmittedWorkDone();
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);
