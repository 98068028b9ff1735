// ?download=MS, ?spin=MS and ?lines=N plant a slow download, function and compile, one after the
// other. ?beside=MS downloads beside them, and holds nothing up. ?twins makes needless pipelines.
const asked = new URLSearchParams(location.search);

function buildTerrain(ms) {
  let height = 0;
  for (const end = performance.now() + ms; performance.now() < end; )
    for (let i = 0; i < 1e4; i++) height = (height * 31 + i) | 0;
  return height;
}

function make(label, code, primitive = {}) {
  const module = device.createShaderModule({ label, code });
  const fragment = { module, targets: [{ format: "rgba8unorm" }] };
  return device.createRenderPipeline({ label, layout: "auto", vertex: { module }, fragment, primitive });
}

async function timed(name, work) {
  const start = performance.now();
  await work();
  performance.measure(name, { start });
}

const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const context = document.querySelector("canvas").getContext("webgpu");
context.configure({ device, format: "rgba8unorm" });
const code = await (await fetch("flat.wgsl")).text();
await device.queue.onSubmittedWorkDone();

if (asked.has("beside")) fetch(`music.bin?ms=${asked.get("beside")}`).then((got) => got.arrayBuffer());
await timed("download", async () => (await fetch(`level.bin?ms=${asked.get("download") ?? 0}`)).arrayBuffer());
await timed("function", () => (window.height = buildTerrain(Number(asked.get("spin")))));
await timed("compile", () => {
  const more = Array.from({ length: Number(asked.get("lines")) }, (_, i) => `c = sin(c.yzx * ${i}.5) + c;`);
  if (more.length) make("Dragon", code.replace("// MORE", more.join("\n")));
  return device.queue.onSubmittedWorkDone();
});
const ground = make("", code);
if (asked.has("twins")) {
  make("Copy", code);
  make("Lit", code.replace("LIGHTS = 1", "LIGHTS = 2"));
  make("Culled", code, { cullMode: "back" });
}

requestAnimationFrame(function draw() {
  const encoder = device.createCommandEncoder();
  const view = context.getCurrentTexture().createView();
  const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
  pass.setPipeline(ground);
  pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
  requestAnimationFrame(draw);
});
