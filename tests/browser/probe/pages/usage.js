// Pages whose counts, sizes and errors are known.

import { animate, makeKit, nextFrame } from "./kit.js";

const MIB = 2 ** 20;
const { COPY_DST, INDEX, INDIRECT, UNIFORM } = GPUBufferUsage;
const SAMPLED = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;

/** Held as a page holds its own, so that no collection changes a figure. */
const kept = (globalThis.kept = []);
const keep = (object) => (kept.push(object), object);

async function start() {
  const kit = keep(await makeKit());
  kit.buffer = (label, size, usage = COPY_DST) => kit.device.createBuffer({ label, size, usage });
  return kit;
}

export async function counted(frames) {
  const kit = await start();
  const { device } = kit;
  const target = kit.texture();
  const module = device.createShaderModule({ code: await (await fetch("wgsl/paint.wgsl")).text() });
  const fragment = { module, targets: [{ format: "rgba8unorm" }] };
  const pipeline = (topology) =>
    device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment, primitive: { topology } });
  const [list, strip, lines] = ["triangle-list", "triangle-strip", "line-list"].map(pipeline);
  const [indices, uniforms] = [INDEX, UNIFORM | COPY_DST].map((usage) => kit.buffer("", 256, usage));
  const image = device.createTexture({ size: [8, 8], format: "rg16float", usage: SAMPLED });
  const layout = device.createBindGroupLayout({ entries: [] });
  const bundler = device.createRenderBundleEncoder({ colorFormats: ["rgba8unorm"] });
  bundler.setPipeline(strip);
  bundler.draw(4, 5);
  const bundle = bundler.finish();
  await animate(frames, () => {
    device.queue.writeBuffer(uniforms, 0, new Float32Array(64), 4, 16);
    device.queue.writeTexture({ texture: image }, new Uint8Array(4096), { bytesPerRow: 32 }, [8, 4]);
    device.createBuffer({ size: 16, usage: UNIFORM, mappedAtCreation: true }).destroy();
    for (let made = 0; made < 3; made++) device.createBindGroup({ layout, entries: [] });
    pipeline("triangle-list");
    const encoder = kit.work("work");
    const pass = encoder.beginRenderPass({ label: "paint", colorAttachments: [kit.color(target)] });
    pass.executeBundles([bundle, bundle]);
    pass.setPipeline(list);
    pass.draw(7);
    pass.draw(2);
    pass.setIndexBuffer(indices, "uint16");
    pass.drawIndexed(12, 100);
    pass.setPipeline(lines);
    pass.draw(6);
    pass.end();
    kit.submit(encoder);
  });
}

export async function indirect(frames = Infinity, triangles = 2) {
  const kit = await start();
  const [target, pipeline, counts] = [kit.texture(), kit.painter(), kit.buffer("", 16, INDIRECT)];
  await animate(frames, () => {
    const encoder = kit.device.createCommandEncoder();
    const pass = encoder.beginRenderPass({ colorAttachments: [kit.color(target)] });
    pass.setPipeline(pipeline);
    pass.draw(3 * triangles);
    pass.drawIndirect(counts, 0);
    pass.end();
    kit.submit(encoder);
  });
}

export const moreBesideIndirect = () => indirect(Infinity, 1000);

/** Makes its objects, and leaves the frames to `globalThis.draw`. */
export async function sized() {
  const kit = await start();
  const { device } = kit;
  const texture = (label, more) => keep(device.createTexture({ label, format: "rgba8unorm", usage: SAMPLED, ...more }));
  texture("mips", { size: [100, 60], mipLevelCount: 7 });
  texture("layers", { size: { width: 16, height: 16, depthOrArrayLayers: 6 }, mipLevelCount: 2 });
  texture("volume", { size: [8, 8, 8], dimension: "3d", mipLevelCount: 4, format: "r16float" });
  keep(kit.texture({ label: "samples", sampleCount: 4 }));
  keep(kit.buffer("", 1000)).label = "named later";
  keep(device.createQuerySet({ label: "queries", type: "occlusion", count: 5 }));
  kit.buffer("gone", MIB).destroy();
  const canvas = Object.assign(document.createElement("canvas"), { id: "view", width: 50, height: 20 });
  const context = keep(canvas.getContext("webgpu"));
  context.configure({ device, format: "rgba8unorm" });
  globalThis.draw = (frames) =>
    animate(frames, () => {
      const encoder = device.createCommandEncoder();
      kit.paint(encoder, { colorAttachments: [kit.color(context.getCurrentTexture())] });
      kit.submit(encoder);
    });
}

/** It loads for ten frames, and makes and destroys 20 buffers in every frame. */
export async function leaking([frames, leaks] = [Infinity, true]) {
  const kit = await start();
  const { device } = kit;
  let scratch = [];
  await animate(frames, (number) => {
    if (number < 10) keep(kit.buffer("level", MIB));
    for (const buffer of scratch) buffer.destroy();
    scratch = Array.from({ length: 20 }, () => kit.buffer("", 4096));
    if (leaks) keep(device.createBuffer({ label: `trail ${number}`, size: MIB / 16, usage: COPY_DST })); // The leak.
    kit.submit(kit.work("work"));
  });
}

export const steady = () => leaking([Infinity, false]);

/** It drops three buffers. The kit's own is held only by a bind group. */
export async function dropping() {
  const kit = await start();
  let collected = 0;
  const registry = keep(new FinalizationRegistry(() => collected++));
  for (let made = 0; made < 3; made++) registry.register(kit.buffer("dropped", 1024));
  kit.submit(kit.work("work"));
  globalThis.dropped = async () => {
    await animate(2, () => kit.submit(kit.work("work")));
    return collected;
  };
}

/** Returns what the page heard of its errors. */
export async function failing() {
  const kit = await start();
  const { device } = kit;
  const heard = [];
  device.addEventListener("uncapturederror", (event) => {
    event.preventDefault();
    heard.push(event.error.message);
  });
  const fail = () => device.createSampler({ lodMinClamp: -1 });
  device.pushErrorScope("validation");
  fail();
  heard.push((await device.popErrorScope()).message);
  await animate(3, () => (fail(), kit.submit(kit.work("work"))));
  while (heard.length < 4) await nextFrame();
  return heard;
}

/** Returns what the page can tell of the stacks that were taken. */
export async function ownStackFormat() {
  const kit = await start();
  let calls = 0;
  const format = (Error.prepareStackTrace = () => calls++);
  Error.stackTraceLimit = 0;
  await animate(2, () => (keep(kit.buffer("made", 4)), kit.submit(kit.work("work"))));
  return [calls, Error.stackTraceLimit, Error.prepareStackTrace === format];
}

/** Writes 1 MiB in each frame, through a ring of staging buffers that are mapped again. */
export async function staged(frames) {
  const kit = await start();
  const [target, free] = [keep(kit.buffer("target", MIB)), []];
  const usage = GPUBufferUsage.MAP_WRITE | GPUBufferUsage.COPY_SRC;
  for (let frame = 0; frame < frames; frame++) {
    let staging;
    await animate(1, () => {
      staging = free.pop() ?? kit.device.createBuffer({ size: 2 * MIB, usage, mappedAtCreation: true });
      for (const offset of [0, MIB / 2]) new Uint8Array(staging.getMappedRange(offset, MIB / 2)).fill(1);
      staging.unmap();
      const encoder = kit.work("work");
      encoder.copyBufferToBuffer(staging, 0, target, 0, MIB);
      kit.submit(encoder);
    });
    await staging.mapAsync(GPUMapMode.WRITE);
    free.push(staging);
  }
}

/** One plain strip of 4 triangles, and two indexed strips of at most 6: one is in a bundle. */
export async function strips() {
  const kit = await start();
  const { device } = kit;
  const module = device.createShaderModule({ code: await (await fetch("wgsl/paint.wgsl")).text() });
  const fragment = { module, targets: [{ format: "rgba8unorm" }] };
  const primitive = { topology: "triangle-strip", stripIndexFormat: "uint16" };
  const pipeline = device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment, primitive });
  const indices = kit.buffer("", 16, INDEX | COPY_DST);
  device.queue.writeBuffer(indices, 0, new Uint16Array([0, 1, 2, 0xffff, 0, 1, 2, 3]));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({ colorAttachments: [kit.color(kit.texture())] });
  const bundler = device.createRenderBundleEncoder({ colorFormats: ["rgba8unorm"] });
  for (const each of [pass, bundler]) {
    each.setPipeline(pipeline);
    each.setIndexBuffer(indices, "uint16");
    each.drawIndexed(8);
  }
  pass.draw(6);
  pass.executeBundles([bundler.finish()]);
  pass.end();
  kit.submit(encoder);
}

/** Makes objects on both sides of WebGPU's rules, and returns the labels of those that it took. */
export async function refused() {
  const kit = await start();
  const { device } = kit;
  const { maxBufferSize, maxTextureDimension2D, maxTextureArrayLayers } = device.limits;
  const { RENDER_ATTACHMENT: DRAWN, STORAGE_BINDING: STORED } = GPUTextureUsage;
  const buffers = [0, 1, 2, 3, 6, 9, 10, 129].map((usage) => ({ size: 64, usage }));
  const textures = [
    ...[0, 1].map((over) => ({ size: [maxTextureDimension2D + over, 1] })),
    ...[0, 1].map((over) => ({ size: [1, 1, maxTextureArrayLayers + over] })),
    ...[4, 5].map((mipLevelCount) => ({ mipLevelCount })),
    ...[2, 4].flatMap((sampleCount) => [SAMPLED, DRAWN].map((usage) => ({ sampleCount, usage }))),
    ...["rgba8unorm", "rgba8unorm-srgb", "depth32float", "rgb9e5ufloat"].flatMap((format) =>
      [0, DRAWN, STORED].map((usage) => ({ format, usage })),
    ).filter(({ format, usage }) => format !== "rgb9e5ufloat" || usage === DRAWN),
    ...[[8], [8, 8]].map((size) => ({ dimension: "1d", size })),
    ...[4, 5].map((mipLevelCount) => ({ dimension: "3d", size: [1, 1, 8], mipLevelCount })),
  ];
  const calls = [
    ...[...buffers, { size: maxBufferSize + 4, usage: COPY_DST }].map((each) => ["createBuffer", each]),
    ...textures.map((each) => ["createTexture", { size: [8, 8], format: "rgba8unorm", usage: SAMPLED, ...each }]),
    ...[4096, 4097].map((count) => ["createQuerySet", { type: "occlusion", count }]),
  ];
  const taken = [];
  for (const [at, [method, descriptor]] of calls.entries()) {
    // In letters, since labels that differ only in their numbers share a row.
    const label = "x".repeat(at + 1);
    device.pushErrorScope("validation");
    keep(device[method]({ ...descriptor, label }));
    if (!(await device.popErrorScope())) taken.push(label);
  }
  kit.submit(kit.work("work"));
  return taken;
}
