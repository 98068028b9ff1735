// With ?leak, each marked line leaks. The rest only looks like a leak.
const leaks = location.search.includes("leak");
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const described = { size: [64, 32], format: "rgba8unorm", usage: GPUTextureUsage.RENDER_ATTACHMENT };
const target = device.createTexture(described);
const kept = (globalThis.kept = []);
const LOADING_FRAMES = 46;
/** Full from the start, and too long to turn over while anybody watches. */
const history = Array.from({ length: 5000 }, () => [device.createSampler(), new Array(300).fill(0)]);

function keepTexture() {
  kept.push(device.createTexture({ ...described, label: "trail" })); // texture
}

function keepView() {
  kept.push(target.createView()); // view
}

function remember() { // heap
  kept.push(new Float32Array(25_000));
}

function load() {
  kept.push(device.createBuffer({ label: "level", size: 4096, usage: GPUBufferUsage.COPY_DST }));
  kept.push(new Array(5000).fill(0.5));
}

function frame(number) {
  if (leaks) for (const leak of [keepTexture, keepView, remember]) leak();
  if (number < LOADING_FRAMES) load();
  history[number % history.length] = [device.createSampler(), new Array(300).fill(0)];
  const encoder = device.createCommandEncoder();
  const attachment = { view: target.createView(), loadOp: "clear", storeOp: "store" };
  encoder.beginRenderPass({ colorAttachments: [attachment] }).end();
  device.queue.submit([encoder.finish()]);
  requestAnimationFrame(() => frame(number + 1));
}

frame(0);
