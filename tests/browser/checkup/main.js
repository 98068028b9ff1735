const options = new URLSearchParams(location.search);
const isHealthy = options.has("healthy");
if (options.has("no-timestamps")) GPUSupportedFeatures.prototype.has = () => false;

function buildWorld() {
  for (const until = performance.now() + 1500; performance.now() < until; );
}

function think() {
  for (const until = performance.now() + 40; performance.now() < until; );
}

const kept = [];
function scan() {
  kept.push(device.createBuffer({ label: "radar", size: 65536, usage: GPUBufferUsage.UNIFORM }));
}

function frame() {
  if (!isHealthy) {
    think();
    scan();
  }
  const encoder = device.createCommandEncoder();
  const view = context.getCurrentTexture().createView();
  const colorAttachments = [{ view, loadOp: "clear", storeOp: "store" }];
  encoder.beginRenderPass({ label: "main", colorAttachments }).end();
  device.queue.submit([encoder.finish()]);
  if (--framesLeft) requestAnimationFrame(frame);
}

let framesLeft = Number(options.get("frames") ?? Infinity);
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const context = document.querySelector("canvas").getContext("webgpu");
context.configure({ device, format: "rgba8unorm" });
if (!isHealthy) buildWorld();
requestAnimationFrame(frame);
