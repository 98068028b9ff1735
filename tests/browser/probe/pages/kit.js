// What the scenarios share. Nothing here has a label unless a scenario gives one.

export const HEAVY = 200;
export const nextFrame = () => new Promise(requestAnimationFrame);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Relative to the document or the worker, not to this module. */
export const load = async (name) => (await fetch(name)).text();

export async function makeKit(descriptor, adapterOptions) {
  const device = await (await navigator.gpu.requestAdapter(adapterOptions)).requestDevice(descriptor);
  const [workCode, paintCode] = await Promise.all(["wgsl/work.wgsl", "wgsl/paint.wgsl"].map(load));
  const values = device.createBuffer({ size: 256, usage: GPUBufferUsage.STORAGE });
  const workPipeline = device.createComputePipeline({
    layout: "auto",
    compute: { module: device.createShaderModule({ code: workCode }) },
  });
  const bindGroup = device.createBindGroup({
    layout: workPipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer: values } }],
  });
  const kit = {
    device,
    workPipeline,
    submit: (...encoders) => device.queue.submit(encoders.map((encoder) => encoder.finish())),
    dispatch(pass, workgroups = 1) {
      pass.setPipeline(workPipeline);
      pass.setBindGroup(0, bindGroup);
      pass.dispatchWorkgroups(workgroups);
      pass.end();
    },
    /** Add a compute pass to an encoder, or to a new one. */
    work(descriptor, workgroups = 1, encoder = device.createCommandEncoder()) {
      const described = typeof descriptor === "string" ? { label: descriptor } : descriptor;
      kit.dispatch(encoder.beginComputePass(described), workgroups);
      return encoder;
    },
    texture(more) {
      const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
      return device.createTexture({ size: [64, 32], format: "rgba8unorm", usage, ...more });
    },
    painter({ label, moduleLabel } = {}) {
      const module = device.createShaderModule({ code: paintCode, label: moduleLabel });
      const fragment = { module, targets: [{ format: "rgba8unorm" }] };
      return device.createRenderPipeline({ label, layout: "auto", vertex: { module }, fragment });
    },
    color: (texture) => ({ view: texture.createView(), loadOp: "clear", storeOp: "store" }),
    paint(encoder, descriptor, ...pipelines) {
      const pass = encoder.beginRenderPass(descriptor);
      for (const pipeline of pipelines) {
        pass.setPipeline(pipeline);
        pass.draw(3);
      }
      pass.end();
      return pass;
    },
    /** Submit the encoder, with what `copy` adds to it, and return those bytes. */
    async read(encoder, size, copy) {
      const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
      const buffer = device.createBuffer({ size, usage });
      copy(buffer);
      kit.submit(encoder);
      await buffer.mapAsync(GPUMapMode.READ);
      return buffer.getMappedRange();
    },
  };
  return kit;
}

/** Call `draw` in each of `count` animation frames. */
export function animate(count, draw) {
  return new Promise((resolve) => {
    let number = 0;
    requestAnimationFrame(function frame() {
      if (number === count) return resolve();
      requestAnimationFrame(frame);
      draw(number++);
    });
  });
}
