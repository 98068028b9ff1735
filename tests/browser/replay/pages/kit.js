// Runs a scenario: a function that takes a kit, and returns the function that draws each frame.

const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;

const LOOPS = {
  animated(frame) {
    requestAnimationFrame(function next() {
      frame();
      requestAnimationFrame(next);
    });
  },
  /** Waits for the GPU, so that slow frames do not pile up. */
  async paced(frame, device) {
    for (;;) {
      await new Promise(requestAnimationFrame);
      frame();
      await device.queue.onSubmittedWorkDone();
    }
  },
  async awaited(frame, device) {
    for (;;) {
      frame();
      await device.queue.onSubmittedWorkDone();
    }
  },
  /** For a scenario that waits for its own results. It stops after `runs`. */
  async runs(run, _device, { runs = Infinity, pause }) {
    for (let count = 0; count < runs; count++) {
      await run();
      if (pause) await new Promise((resume) => setTimeout(resume, pause));
    }
  },
  timer: (frame) => setInterval(frame, 30),
  once: (frame) => frame(),
};

export async function start(search) {
  const [scenario, ...rest] = search.slice(1).split("&");
  const {
    loop = "animated",
    within,
    ...options
  } = Object.fromEntries(new URLSearchParams(rest.join("&")));
  const inner = search.replace(/&within=\w+/, "");
  if (within === "worker") return new Worker(`worker.js${inner}`, { type: "module" });
  if (within) {
    return document.body.append(
      Object.assign(document.createElement("iframe"), { src: `index.html${inner}` }),
    );
  }
  const [file, name] = scenario.split(".");
  const kit = await makeKit(file, options);
  const draw = await (await import(`./${file}.js`))[name](kit, options);
  LOOPS[loop](() => draw(kit.frames++), kit.device, options);
}

async function makeKit(file, { size = "64x48", featureLevel }) {
  const powerPreference = "high-performance";
  const adapter = await navigator.gpu.requestAdapter({ powerPreference, featureLevel });
  const wanted = ["texture-compression-bc", "timestamp-query"];
  const device = await adapter.requestDevice({
    requiredFeatures: wanted.filter((feature) => adapter.features.has(feature)),
  });
  const module = device.createShaderModule({ code: await (await fetch(`${file}.wgsl`)).text() });
  const kit = {
    device,
    module,
    size: size.split("x").map(Number),
    frames: 0,
    errors: [],
    buffer: (label, usage, size = 16) => device.createBuffer({ label, usage, size }),
    filled(usage, data) {
      const buffer = device.createBuffer({ usage, size: data.byteLength, mappedAtCreation: true });
      new data.constructor(buffer.getMappedRange()).set(data);
      buffer.unmap();
      return buffer;
    },
    texture: (label, more) =>
      device.createTexture({
        label,
        size: kit.size,
        format: "rgba8unorm",
        usage: GPUTextureUsage.RENDER_ATTACHMENT,
        ...more,
      }),
    canvas(more) {
      const canvas = globalThis.document
        ? document.body.appendChild(document.createElement("canvas"))
        : new OffscreenCanvas(1, 1);
      [canvas.width, canvas.height] = kit.size;
      const context = canvas.getContext("webgpu");
      context.configure({ device, format: "rgba8unorm", ...more });
      return context;
    },
    computer: (entryPoint) =>
      device.createComputePipeline({
        label: entryPoint,
        layout: "auto",
        compute: { module, entryPoint },
      }),
    painter: (entryPoint, { vertex, target, ...more } = {}) =>
      device.createRenderPipeline({
        label: entryPoint,
        layout: "auto",
        vertex: { module, entryPoint: "cover", ...vertex },
        fragment: { module, entryPoint, targets: [{ format: "rgba8unorm", ...target }] },
        ...more,
      }),
    /** `resources` is by binding. */
    bind: (pipeline, resources) =>
      device.createBindGroup({
        layout: pipeline.getBindGroupLayout(0),
        entries: Object.entries(resources).map(([binding, resource]) => ({
          binding: Number(binding),
          resource: resource instanceof GPUBuffer ? { buffer: resource } : resource,
        })),
      }),
    colour: (texture, more) => ({
      view: texture.createView(),
      loadOp: "clear",
      storeOp: "store",
      ...more,
    }),
    submit(fill) {
      const encoder = device.createCommandEncoder();
      fill(encoder);
      device.queue.submit([encoder.finish()]);
    },
    render(label, descriptor, fill) {
      const full =
        descriptor instanceof GPUTexture
          ? { colorAttachments: [kit.colour(descriptor)] }
          : descriptor;
      kit.submit((encoder) => {
        const pass = encoder.beginRenderPass({ label, ...full });
        fill(pass);
        pass.end();
      });
    },
    compute(label, ...dispatches) {
      kit.submit((encoder) => {
        const pass = encoder.beginComputePass({ label });
        for (const [pipeline, group, ...workgroups] of dispatches) {
          pass.setPipeline(pipeline);
          pass.setBindGroup(0, group);
          pass.dispatchWorkgroups(workgroups[0] ?? 1, workgroups[1]);
        }
        pass.end();
      });
    },
    count: device.createBuffer({ label: "count", size: 4, usage: STORAGE | COPY_SRC }),
    /** How many frames the page has drawn, and what the GPU has counted by then. */
    async state() {
      const [frames, staging] = [kit.frames, kit.buffer("", MAP_READ | COPY_DST, 4)];
      kit.submit((encoder) => encoder.copyBufferToBuffer(kit.count, 0, staging, 0, 4));
      await staging.mapAsync(GPUMapMode.READ);
      return { frames, count: new Uint32Array(staging.getMappedRange())[0], errors: kit.errors };
    },
  };
  device.onuncapturederror = ({ error }) => kit.errors.push(error.message);
  return (globalThis.kit = kit);
}
