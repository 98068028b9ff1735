// Draws in a page, its iframe and its worker, with the query in labels, stacks and errors.

const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const label = `textures/wood.png${location.search}`;
const usage = GPUTextureUsage.RENDER_ATTACHMENT;
const texture = device.createTexture({ label, size: [8, 8], format: "rgba8unorm", usage });
// Invalid, so that WebGPU's error quotes the label.
device.createBuffer({ label: location.href, size: 4, usage: 0 });

const draw = () => {
  // A leak, so that the line that makes it is reported.
  (globalThis.kept ??= []).push(device.createBuffer({ size: 256, usage: GPUBufferUsage.UNIFORM }));
  const encoder = device.createCommandEncoder();
  const colorAttachments = [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }];
  encoder.beginRenderPass({ label: location.href, colorAttachments }).end();
  device.queue.submit([encoder.finish()]);
  globalThis.drawn = kept.length;
  setTimeout(draw, 30);
};
draw();

if (!globalThis.document) postMessage("drawing");
else if (top === window) {
  const worker = new Worker(import.meta.url, { type: "module" });
  worker.onmessage = () => (window.all = true);
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.src = `./${location.search}&frame`;
  reportError(new Error(`Cannot parse ${location.href}`));
}
