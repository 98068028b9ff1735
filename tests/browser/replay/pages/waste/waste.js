// One kind of waste for each `?fault=`, which `&fix` mends. `size` and `load` scale the work.

const query = new URLSearchParams(location.search);
const [fault, fix, load] = [query.get("fault"), query.has("fix"), Number(query.get("load") ?? 1)];
const size = (query.get("size") ?? "64x48").split("x").map(Number);
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
device.onuncapturederror = ({ error }) => console.error(error.message);
const [format, canvas] = ["rgba8unorm", document.querySelector("canvas")];
[canvas.width, canvas.height] = size.map((side) => (fault === "canvas" && !fix ? 3 * side : side));
Object.assign(canvas.style, { width: `${size[0]}px`, height: `${size[1]}px` });
const context = canvas.getContext("webgpu");
context.configure({ device, format });

const threads = fault === "workgroup" && !fix ? 1 : 64;
const code = (await (await fetch("waste.wgsl")).text()).replaceAll("GROUP", threads);
const module = device.createShaderModule({ code });
const { UNIFORM, STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
const buffer = (label, size, usage) => ({ buffer: device.createBuffer({ label, size, usage }) });
const [time, sun] = ["time", "sun"].map((label) => buffer(label, 4, UNIFORM | COPY_DST));
const filters = { magFilter: "linear", minFilter: "linear" };
const linear = device.createSampler({ ...filters, addressModeU: "repeat", addressModeV: "repeat" });
const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
const texture = (label, size, more) => device.createTexture({ label, size, format, usage, ...more });

/** Returns the function that sets a pipeline and its bind group on a pass, and returns the pass. */
function bound(pipeline, resources) {
  const entries = Object.entries(resources).map(([binding, resource]) => ({ binding, resource }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return (pass) => (pass.setPipeline(pipeline), pass.setBindGroup(0, group), pass);
}

const constants = { ROUNDS: Number(query.get("rounds") ?? 16) };
const painter = (label) =>
  device.createRenderPipeline({
    label,
    layout: "auto",
    vertex: { module, entryPoint: "whole" },
    fragment: { module, entryPoint: label, constants, targets: [{ format }] },
  });
const kernel = (label) =>
  device.createComputePipeline({
    label,
    layout: "auto",
    compute: { module, entryPoint: label, constants },
  });

function paint(encoder, label, set, view = context.getCurrentTexture(), loadOp = "clear") {
  const pass = encoder.beginRenderPass({
    label,
    colorAttachments: [{ view, loadOp, storeOp: "store" }],
  });
  set(pass).draw(3);
  pass.end();
}

/** Each prepares its objects, and returns the function that encodes a frame. */
const faults = {
  shadow() {
    const depth = "depth24plus";
    const view = texture("sun map", [size[0], size[0]], { format: depth }).createView();
    const pipeline = device.createRenderPipeline({
      label: "city",
      layout: "auto",
      vertex: { module, entryPoint: "city" },
      depthStencil: { format: depth, depthWriteEnabled: true, depthCompare: "less" },
    });
    const city = bound(pipeline, { 0: query.has("moving") ? time : sun });
    const ground = bound(painter("ground"), { 0: time, 3: view });
    const operations = { depthClearValue: 1, depthLoadOp: "clear", depthStoreOp: "store" };
    const depthStencilAttachment = { view, ...operations };
    return (encoder, frame) => {
      if (!fix || !frame) {
        const descriptor = { label: "shadow", colorAttachments: [], depthStencilAttachment };
        const pass = encoder.beginRenderPass(descriptor);
        city(pass).draw(3, 360 * load);
        pass.end();
      }
      paint(encoder, "main", ground);
    };
  },
  blur() {
    const own = size.map((side) => (fix ? side / 4 : side));
    const views = [0, 1].map(() => texture("glow", own).createView());
    const [scene, filter] = [bound(painter("stripes"), { 0: time }), painter("blur")];
    const reading = views.map((view) => bound(filter, { 1: view, 2: linear }));
    return (encoder) => {
      paint(encoder, "scene", scene, views[0]);
      for (let step = 0; step < (fix ? 4 : (query.get("steps") ?? 40)); step++) {
        paint(encoder, "blur", reading[step % 2], views[1 - (step % 2)]);
      }
      paint(encoder, "composite", reading[0]);
    };
  },
  sprites() {
    const stripes = bound(painter("stripes"), { 0: time });
    return (encoder) => {
      for (let at = 0; at < 10; at++) {
        const small = (pass) => (pass.setScissorRect(2 * at, 0, 2, 2), stripes(pass));
        paint(encoder, "sprite", small, undefined, at ? "load" : "clear");
      }
    };
  },
  mipmaps() {
    const side = 1024 * load;
    const mipLevelCount = fix ? Math.log2(side) + 1 : 1;
    const more = { mipLevelCount, usage: usage | GPUTextureUsage.COPY_DST };
    const gravel = texture("gravel", [side, side], more);
    const noise = new Uint32Array(side * side).map(() => Math.random() * 2 ** 32);
    for (let mipLevel = 0; mipLevel < mipLevelCount; mipLevel++) {
      const [level, layout] = [side >> mipLevel, { bytesPerRow: 4 * side }];
      device.queue.writeTexture({ texture: gravel, mipLevel }, noise, layout, [level, level]);
    }
    const set = bound(painter("gravel"), { 0: time, 1: gravel.createView(), 2: linear });
    return (encoder) => paint(encoder, "main", set);
  },
  canvas() {
    const stripes = bound(painter("stripes"), { 0: time });
    return (encoder) => paint(encoder, "main", stripes);
  },
  workgroup() {
    // With `odd`, no larger workgroup divides the grid.
    const [width, height] = [query.has("odd") ? 1001 : 1024, 4 * load];
    const values = buffer("values", 4 * width * height, STORAGE | COPY_SRC);
    const set = bound(kernel("quantise"), { 4: values });
    return (encoder) => {
      const pass = encoder.beginComputePass({ label: "model" });
      set(pass).dispatchWorkgroups(width / threads, height);
      pass.end();
      return values;
    };
  },
  table() {
    const [values, table] = ["values", "table"].map((l) => buffer(l, 4096, STORAGE | COPY_SRC));
    const sets = [bound(kernel("fill"), { 5: table }), bound(kernel("look_up"), { 4: values, 5: table })];
    return (encoder) => {
      const pass = encoder.beginComputePass({ label: "model" });
      for (const set of sets) set(pass).dispatchWorkgroups(16);
      pass.end();
      return values;
    };
  },
};

const [encode, read] = [faults[fault](), buffer("read", 16, MAP_READ | COPY_DST).buffer];
for (let frame = 0; ; frame++) {
  await new Promise(requestAnimationFrame);
  device.queue.writeBuffer(time.buffer, 0, new Float32Array([frame]));
  const encoder = device.createCommandEncoder();
  const result = encode(encoder, frame);
  if (result) encoder.copyBufferToBuffer(result.buffer, 0, read, 0, 16);
  device.queue.submit([encoder.finish()]);
  await device.queue.onSubmittedWorkDone();
}
