// Ways to waste time in WebGPU's calls, each with its fix. The GPU counts the frames.

const query = new URLSearchParams(location.search);
const [n, fixed] = [Number(query.get("n") ?? 1000), query.has("fix")];
const { UNIFORM, STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
const STRIDE = 256;

const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
const device = await adapter.requestDevice();
const { queue } = device;
const errors = [];
device.onuncapturederror = ({ error }) => errors.push(error.message);
const format = "rgba8unorm";
const context = document.querySelector("canvas").getContext("webgpu");
context.configure({ device, format });

const buffer = (label, usage, size) => device.createBuffer({ label, usage, size });
const module = device.createShaderModule({ code: await (await fetch("page.wgsl")).text() });
const layout = device.createBindGroupLayout({
  entries: [{ binding: 0, visibility: GPUShaderStage.VERTEX, buffer: { hasDynamicOffset: true } }],
});
const dots = device.createRenderPipeline({
  label: "dots",
  layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
  vertex: { module },
  fragment: { module, targets: [{ format }] },
});
const places = buffer("places", UNIFORM | COPY_DST, n * STRIDE);
const data = new Float32Array((n * STRIDE) / 4);
const entries = [{ binding: 0, resource: { buffer: places, size: 16 } }];
const group = device.createBindGroup({ layout, entries });

function drawEach(encoder, groupOf = () => group) {
  encoder.setPipeline(dots);
  for (let at = 0; at < n; at++) {
    encoder.setBindGroup(0, groupOf(at), [at * STRIDE]);
    encoder.draw(3);
  }
}

/** Each returns what it does in a frame, given the frame's render pass and its number. */
const FAULTS = {
  writes: () => (_pass, frame) => {
    for (let at = 0; at < n; at++) {
      const start = (at * STRIDE) / 4;
      data[start] = Math.sin(at + frame);
      if (!fixed) queue.writeBuffer(places, at * STRIDE, data, start, 4); // writes
    }
    if (fixed) queue.writeBuffer(places, 0, data);
  },
  mesh() {
    const vertices = new Float32Array(n * 1024).fill(1);
    const mesh = buffer("terrain", STORAGE | COPY_DST, vertices.byteLength);
    return (_pass, frame) => (fixed && frame) || queue.writeBuffer(mesh, 0, vertices); // mesh
  },
  canvas() {
    const size = [1024, Math.ceil(n / 4)];
    const source = new OffscreenCanvas(...size);
    source.getContext("2d", { willReadFrequently: true }).fillText("Score", 9, 9);
    const usage = GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT;
    const texture = device.createTexture({ label: "hud", size, format, usage });
    return (_pass, frame) =>
      (fixed && frame) || queue.copyExternalImageToTexture({ source }, { texture }, size); // canvas
  },
  groups() {
    const make = () => device.createBindGroup({ label: "dot", layout, entries }); // groups
    const kept = fixed && Array.from({ length: n }, make);
    return (pass) => drawEach(pass, fixed ? (at) => kept[at] : make);
  },
  bundle() {
    const encoder = device.createRenderBundleEncoder({ colorFormats: [format] });
    drawEach(encoder);
    const bundle = encoder.finish();
    return (pass) => (fixed ? pass.executeBundles([bundle]) : drawEach(pass));
  },
  instances: () => (pass) => {
    if (!fixed) return drawEach(pass);
    pass.setPipeline(dots);
    pass.setBindGroup(0, group, [0]);
    pass.draw(3, n);
  },
};
const faults = (query.get("faults") ?? "").split(",").filter(Boolean);
const steps = faults.map((name) => FAULTS[name]());

const adder = device.createComputePipeline({ layout: "auto", compute: { module } });
const total = buffer("total", STORAGE | COPY_SRC, 4);
const wrong = new Uint32Array(8192).fill(1000);
const addends = buffer("addends", STORAGE | COPY_DST | COPY_SRC, wrong.byteLength);
const sums = device.createBindGroup({
  layout: adder.getBindGroupLayout(0),
  entries: [total, addends].map((each, binding) => ({ binding, resource: { buffer: each } })),
});
let frames = 0;
/** What each frame found in `addends` before it wrote there. */
const found = [];

function frame() {
  // Without the small write, the large one would leave the wrong number there.
  queue.writeBuffer(addends, 0, wrong);
  queue.writeBuffer(addends, 0, Uint32Array.of(1));
  const encoder = device.createCommandEncoder();
  const view = context.getCurrentTexture().createView();
  const colorAttachments = [{ view, loadOp: "clear", storeOp: "store" }];
  const pass = encoder.beginRenderPass({ label: "main", colorAttachments });
  pass.setPipeline(dots);
  pass.setBindGroup(0, group, [0]);
  pass.draw(3);
  for (const step of steps) step(pass, frames);
  pass.end();
  const counting = encoder.beginComputePass({ label: "count" });
  counting.setPipeline(adder);
  counting.setBindGroup(0, sums);
  counting.dispatchWorkgroups(1);
  counting.end();
  queue.submit([encoder.finish()]);
  frames++;
}

async function read(source) {
  const staging = buffer("picked", MAP_READ | COPY_DST, 4);
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(source, 0, staging, 0, 4);
  queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ); // readback
  return new Uint32Array(staging.getMappedRange())[0];
}

globalThis.state = async () => {
  const [drawn, counted] = await Promise.all([frames, read(total)]);
  return { missed: drawn - counted, found: [...new Set(found)], errors };
};

/** The time of a frame when no display holds frames back, with at most three under way. */
globalThis.periodMs = async (forMs) => {
  const [startMs, first, underWay] = [performance.now(), frames, []];
  while (frames < first + 8 || performance.now() - startMs < forMs) {
    frame();
    if (underWay.push(queue.onSubmittedWorkDone()) > 2) await underWay.shift();
    else await undefined;
  }
  await underWay.pop();
  return (performance.now() - startMs) / (frames - first);
};

requestAnimationFrame(async function tick() {
  if (query.has("still")) return;
  if (query.has("pick") && frames) found.push(await read(addends));
  frame();
  requestAnimationFrame(tick);
});
