// Passes with every kind of label, and with none.

import { animate, makeKit, sleep } from "./kit.js";

export async function everyClue() {
  const kit = await makeKit();
  const plain = kit.painter();
  const labelled = kit.painter({ label: "tone map", moduleLabel: "unused" });
  const fromModule = kit.painter({ moduleLabel: "sky.wgsl" });
  const [bare, named] = [kit.texture(), kit.texture({ label: "albedo" })];
  const context = new OffscreenCanvas(16, 16).getContext("webgpu");
  context.configure({ device: kit.device, format: "rgba8unorm" });
  await animate(4, () => {
    const encoder = kit.device.createCommandEncoder();
    const paint = (texture, pipeline) =>
      kit.paint(encoder, { colorAttachments: [kit.color(texture)] }, pipeline);
    paint(named, labelled).label = "set late";
    encoder.pushDebugGroup("lighting");
    paint(named, labelled);
    encoder.popDebugGroup();
    encoder.pushDebugGroup("post");
    paint(named, plain);
    paint(bare, labelled);
    encoder.popDebugGroup();
    paint(named, labelled);
    paint(bare, labelled);
    paint(bare, fromModule);
    paint(bare, plain);
    paint(bare, plain);
    paint(context.getCurrentTexture(), plain);
    kit.work(undefined, 1, encoder);
    kit.submit(encoder);
  });
}

export async function counters() {
  const kit = await makeKit();
  await animate(8, (number) => {
    const encoder = kit.device.createCommandEncoder();
    encoder.pushDebugGroup(`Frame #${number}`);
    for (const label of [
      `shadow ${995 + number}`,
      `frame ${number} blur 1`,
      `frame ${number} blur 2`,
      "cascade 0",
      "cascade 1",
      `tick (${(number * 16.7).toFixed(1)})`,
      `job-${crypto.randomUUID()}`,
      String(number),
    ]) {
      kit.work(label, 1, encoder);
    }
    encoder.popDebugGroup();
    kit.submit(encoder);
  });
}

export async function sortedScene() {
  const kit = await makeKit();
  const pipelines = ["stone", "glass", "steel"].map((label) => kit.painter({ label }));
  const texture = kit.texture();
  await animate(4, (number) => {
    const encoder = kit.device.createCommandEncoder();
    kit.paint(encoder, { colorAttachments: [kit.color(texture)] }, ...pipelines.slice(number % 3));
    kit.submit(encoder);
  });
}

export async function labelled(labels) {
  const kit = await makeKit();
  await animate(3, () => kit.submit(...labels.map((label) => kit.work(label))));
}

export const awkwardLabels = () =>
  labelled(["<b>x</b>", "=1+1", "影", "long".repeat(2500), "\x1b[31m[bold]red", "half \ud83d"]);

export async function details() {
  const kit = await makeKit();
  const { device } = kit;
  const pipeline = kit.painter();
  const usage = GPUTextureUsage.RENDER_ATTACHMENT;
  const bundler = device.createRenderBundleEncoder({ colorFormats: ["rgba8unorm"] });
  bundler.setPipeline(pipeline);
  for (let draw = 0; draw < 3; draw++) bundler.draw(3);
  const bundle = bundler.finish();
  const depth = kit.texture({ size: [32, 32], format: "depth32float", label: "sun" });
  const mips = kit.texture({ mipLevelCount: 2 });
  const multisampled = kit.texture({ sampleCount: 4, usage });

  const encoder = device.createCommandEncoder();
  encoder.pushDebugGroup("world");
  const depthOps = { depthLoadOp: "clear", depthClearValue: 1, depthStoreOp: "store" };
  const depthStencilAttachment = { view: depth.createView(), ...depthOps };
  kit.paint(encoder, { colorAttachments: [], depthStencilAttachment });
  encoder.pushDebugGroup("opaque");
  const view = mips.createView({ baseMipLevel: 1 });
  const colorAttachments = [{ view, loadOp: "load", storeOp: "store" }];
  const pass = encoder.beginRenderPass({ label: "bundles", colorAttachments });
  pass.executeBundles(new Set([bundle]).values());
  pass.setPipeline(pipeline);
  pass.draw(3);
  pass.end();
  encoder.popDebugGroup();
  encoder.popDebugGroup();
  const resolveTarget = kit.texture({ label: "resolved" }).createView();
  const resolved = { ...kit.color(multisampled), resolveTarget, storeOp: "discard" };
  kit.paint(encoder, { colorAttachments: [null, resolved] });
  kit.paint(encoder, { label: "blit", colorAttachments: [kit.color(kit.texture())] }, pipeline);
  kit.submit(kit.work("simulate", 1, encoder));
}

export async function cpuWork() {
  const kit = await makeKit();
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = kit.device.createBuffer({ label: "terrain", size: 2 ** 20, usage });
  kit.submit(kit.work("start"));
  kit.painter({ label: "late material" });
  kit.device.queue.writeBuffer(buffer, 0, new Float32Array(2 ** 18));
  for (let write = 0; write < 200; write++) {
    kit.device.queue.writeBuffer(buffer, 0, new Float32Array(8), 2, 4);
  }
  await buffer.mapAsync(GPUMapMode.READ, 0, 1024);
  kit.submit(kit.work("hitch"));
}

/** Frames that repeat, but for one thing in every eighth. */
export async function steadyThenChanged() {
  const kit = await makeKit();
  const [sky, sea] = ["sky", "sea"].map((label) => kit.texture({ label }));
  const [stone, glass] = ["stone", "glass"].map((label) => kit.painter({ label }));
  const plain = kit.texture();
  await animate(40, (number) => {
    const encoder = kit.device.createCommandEncoder();
    kit.work(number === 8 ? "rare" : "usual", 1, encoder);
    kit.paint(encoder, { colorAttachments: [kit.color(number === 16 ? sea : sky)] });
    kit.paint(encoder, { colorAttachments: [kit.color(plain)] }, number === 24 ? glass : stone);
    encoder.pushDebugGroup(number === 32 ? "night" : "day");
    kit.work(undefined, 1, encoder).popDebugGroup();
    kit.submit(encoder);
  });
}

/** Labels with the frame's number, for longer than it takes to learn that. One frame differs. */
export async function countedThenChanged() {
  const kit = await makeKit();
  await animate(100, (number) => {
    kit.submit(kit.work(`[${number}] blur (${number === 90 ? "wide" : "thin"}) +2`));
  });
}

/** A model with no animation. `label` has `$` for the layer and `@` for the token. */
export async function layers({ label, count, inASubmit, tokens, pauseMs = 0 }) {
  const kit = await makeKit();
  for (let token = 0; token < tokens; token++) {
    for (let first = 0; first < count; first += inASubmit) {
      const encoder = kit.device.createCommandEncoder();
      for (let layer = first; layer < first + inASubmit; layer++) {
        kit.work(label.replace("$", layer).replace("@", token), 1, encoder);
      }
      kit.submit(encoder);
      if (pauseMs) await sleep(pauseMs);
    }
  }
}

export async function multiDraws() {
  const kit = await makeKit();
  const buffer = kit.device.createBuffer({ size: 256, usage: GPUBufferUsage.INDIRECT });
  const encoder = kit.device.createCommandEncoder();
  const pass = encoder.beginRenderPass({ colorAttachments: [kit.color(kit.texture())] });
  pass.multiDrawIndirect(buffer, 0, 5);
  pass.multiDrawIndexedIndirect(buffer, 0, 3);
  pass.multiDrawIndirect(buffer, 0, 9, buffer, 252);
  pass.end();
  kit.submit(encoder);
}
