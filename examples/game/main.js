const count = Number(new URLSearchParams(location.search).get("lights") ?? 64);
const adapter = await navigator.gpu.requestAdapter();
const device = await adapter.requestDevice();
const canvas = document.querySelector("canvas");
[canvas.width, canvas.height] = adapter.info.isFallbackAdapter ? [320, 180] : [1280, 720];
const format = navigator.gpu.getPreferredCanvasFormat();
const context = canvas.getContext("webgpu");
context.configure({ device, format });
const code = await (await fetch("lights.wgsl")).text();
const module = device.createShaderModule({ label: "lights", code });

const places = Float32Array.from({ length: 2 * count }, (_, at) => Math.sin(at * at + 1));
const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
const buffer = device.createBuffer({ label: "lights", size: places.byteLength, usage });
device.queue.writeBuffer(buffer, 0, places);

const orbit = device.createComputePipeline({ label: "orbit", layout: "auto", compute: { module } });
const [sky, ground] = ["sky", "ground"].map((entryPoint) =>
  device.createRenderPipeline({
    label: entryPoint,
    layout: "auto",
    vertex: { module },
    fragment: { module, entryPoint, targets: [{ format }] },
    primitive: { topology: "triangle-strip" },
  }),
);
const [written, read] = [orbit, ground].map((pipeline, binding) =>
  device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding, resource: { buffer } }],
  }),
);

async function frame() {
  const encoder = device.createCommandEncoder();
  const move = encoder.beginComputePass({ label: "move" });
  move.setPipeline(orbit);
  move.setBindGroup(0, written);
  move.dispatchWorkgroups(count);
  move.end();

  const view = context.getCurrentTexture().createView();
  const colorAttachments = [{ view, loadOp: "clear", storeOp: "store" }];
  const main = encoder.beginRenderPass({ label: "main", colorAttachments });
  main.setPipeline(sky);
  main.draw(4);
  main.setPipeline(ground);
  main.setBindGroup(0, read);
  main.draw(4, 1, 0, 1);
  main.end();

  device.queue.submit([encoder.finish()]);
  await device.queue.onSubmittedWorkDone();
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);
