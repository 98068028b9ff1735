// ?plant=compile,function plants those hitches, 20 frames apart from frame 20 on. The button shows
// one more material. With ?early, the materials are made asynchronously and drawn while it loads.
const query = new URLSearchParams(location.search);
const planted = (query.get("plant") ?? "").split(",");
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const context = document.querySelector("canvas").getContext("webgpu");
context.configure({ device, format: "rgba8unorm" });
const template = await (await fetch("material.wgsl")).text();
const { COPY_DST, MAP_READ, UNIFORM } = GPUBufferUsage;
const rounds = device.createBuffer({ size: 16, usage: UNIFORM | COPY_DST });
const layout = device.createBindGroupLayout({ entries: [{ binding: 0, visibility: 2, buffer: {} }] });
const group = device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer: rounds } }] });

function material(label, steps, method = "createRenderPipeline") {
  const step = (_, at) => `c = sin(c.yzx * ${label.length + at / 7}) + cos(c * ${2 + at});`;
  const code = template.replace("// STEPS", Array.from({ length: steps }, step).join("\n"));
  const module = device.createShaderModule({ label, code });
  const fragment = { module, targets: [{ format: "rgba8unorm" }] };
  const whole = device.createPipelineLayout({ bindGroupLayouts: [layout] });
  return device[method]({ label, layout: whole, vertex: { module }, fragment });
}

function draw(pipelines, side) {
  const encoder = device.createCommandEncoder();
  const view = context.getCurrentTexture().createView();
  const colorAttachments = [{ view, loadOp: "clear", storeOp: "store" }];
  const pass = encoder.beginRenderPass({ label: "main", colorAttachments });
  pass.setScissorRect(0, 0, side, side);
  pass.setBindGroup(0, group);
  for (const pipeline of pipelines) {
    pass.setPipeline(pipeline);
    pass.draw(3);
  }
  pass.end();
  device.queue.submit([encoder.finish()]);
}

const shown = [material("grass", 1)];
const made = {};
for (const label of query.has("early") ? ["lake", "dragon"] : []) {
  made[label] = await material(label, 80, "createRenderPipelineAsync");
}
draw([...shown, ...Object.values(made)], 2);
await device.queue.onSubmittedWorkDone();
const show = (label) => shown.push(made[label] ?? material(label, 80));
document.querySelector("button").onclick = () => show("dragon");

function findPaths() {
  for (const end = performance.now() + 200; performance.now() < end; );
}

const terrain = planted.includes("uploads") && new Uint8Array(2 ** 26).fill(1);
const heights = terrain && device.createBuffer({ label: "terrain", size: 2 ** 26, usage: COPY_DST });
const picked = device.createBuffer({ label: "picked", size: 4, usage: MAP_READ | COPY_DST });
window.forest = planted.includes("garbage") && Array.from({ length: 2e6 }, (_, at) => ({ at: [at] }));

function loadTerrain() {
  device.queue.writeBuffer(heights, 0, terrain);
}

async function pick() {
  for (const end = performance.now() + 200; performance.now() < end; picked.unmap()) {
    await picked.mapAsync(GPUMapMode.READ);
  }
}

function flare() {
  device.queue.writeBuffer(rounds, 0, new Uint32Array([device.adapterInfo.isFallbackAdapter ? 6000 : 1e6]));
  draw(shown.slice(0, 1), 64);
  device.queue.writeBuffer(rounds, 0, new Uint32Array([0]));
}

const PLANTS = {
  compile: () => show("lake"),
  function: findPaths,
  timer: () => setTimeout(findPaths),
  // It takes the browser flag --js-flags=--expose-gc.
  garbage: () => window.gc(),
  uploads: loadTerrain,
  readback: pick,
  pass: flare,
};

async function tick() {
  const plant = PLANTS[planted[window.drawn++ / 20 - 1]];
  if (plant !== pick) plant?.();
  if (plant !== flare) draw(shown, 2);
  if (plant === pick) await pick();
  requestAnimationFrame(tick);
}
window.drawn = 0;
requestAnimationFrame(tick);
