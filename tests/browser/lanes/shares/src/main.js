// ?steps sizes the work, ?worker moves it there, ?writes counts small writes, and ?litter objects.
import { large, medium, small } from "./work.js";

const query = new URLSearchParams(location.search);
const number = (name, otherwise) => Number(query.get(name) ?? otherwise);
const [steps, writes, litter] = [number("steps", 5e5), number("writes", 40), number("litter", 0)];
const data = new Float32Array(64);

function makeLitter() {
  globalThis.kept = Array.from({ length: litter }, (_, index) => ({ index }));
}

function draw(device, context, buffer) {
  for (let i = 0; i < writes; i++) device.queue.writeBuffer(buffer, 0, data, 0, 4);
  device.queue.writeBuffer(buffer, 0, data);
  const encoder = device.createCommandEncoder();
  const view = context.getCurrentTexture().createView();
  encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] }).end();
  device.queue.submit([encoder.finish()]);
}

async function start() {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const context = document.querySelector("canvas").getContext("webgpu");
  context.configure({ device, format: "rgba8unorm" });
  const buffer = device.createBuffer({ size: 256, usage: GPUBufferUsage.COPY_DST });
  const code = "@compute @workgroup_size(1) fn main() {}";
  const compute = { module: device.createShaderModule({ code }) };
  device.createComputePipeline({ label: "Dragon", layout: "auto", compute });
  const inWorker = query.has("worker");
  if (inWorker) {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = () => setTimeout(() => worker.postMessage(steps), 4);
    worker.postMessage(steps);
  }
  requestAnimationFrame(function tick() {
    if (!inWorker) globalThis.sum = large(steps) + medium(steps) + small(steps);
    makeLitter();
    draw(device, context, buffer);
    requestAnimationFrame(tick);
  });
}

start();
