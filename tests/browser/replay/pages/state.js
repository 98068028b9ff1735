// Frames whose state is easy to miss, or hard to copy. Those with `kit.hashes` list there what the
// GPU has seen after each frame, which a replay must not change. Give them `loop=runs`.

const { COPY_DST, COPY_SRC, MAP_READ, MAP_WRITE, QUERY_RESOLVE, STORAGE, UNIFORM } = GPUBufferUsage;
const { RENDER_ATTACHMENT, STORAGE_BINDING, TEXTURE_BINDING } = GPUTextureUsage;
const UPLOADED = TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
const COUNT = "@group(0) @binding(0) var<storage, read_write> count: array<u32>;";

const shade = (frame) => new Float32Array([((frame * 37) % 200) / 255, 0.25, 0.5, 1]);
const main = (head, body) => `${head} @compute @workgroup_size(1) fn main() { ${body} }`;

function kernel(kit, source, layout = "auto") {
  const module = kit.device.createShaderModule(source);
  return kit.device.createComputePipeline({ layout, compute: { module } });
}

/** The bind group's layout is fetched from the kernel that only reads the count. */
export function sharedLayout(kit) {
  const entries = [{ binding: 0, visibility: GPUShaderStage.COMPUTE, buffer: { type: "storage" } }];
  const bindGroupLayouts = [kit.device.createBindGroupLayout({ entries })];
  const layout = kit.device.createPipelineLayout({ bindGroupLayouts });
  const [look, step] = ["_ = count[0];", "count[0] += 1u;"].map((body) =>
    kernel(kit, { code: main(COUNT, body) }, layout),
  );
  const group = kit.bind(look, { 0: kit.count });
  return () => kit.compute("sim", [step, group], [look, group]);
}

/** The browser compiles a shader that writes. Whoever reads its code later finds no write. */
export function hiddenWrite(kit, { bytes, texture }) {
  const head = `@group(0) @binding(0) var cells: texture_storage_2d<r32uint, read_write>;`;
  const texts = texture
    ? [
        main(head, "textureStore(cells, vec2(99), textureLoad(cells, vec2(99)) + 1);"),
        main("@group(0) @binding(0) var cells: texture_2d<u32>;", "_ = cells;"),
      ]
    : ["count[arrayLength(&count) - 1] += 1u;", "_ = count[0];"].map((body) => main(COUNT, body));
  const step = kernel(kit, {
    get code() {
      return texts.length > 1 ? texts.shift() : texts[0];
    },
  });
  const cells = { size: [100, 100], format: "r32uint", usage: STORAGE_BINDING };
  const large = texture
    ? kit.texture("large", cells).createView()
    : bytes && kit.buffer("large", STORAGE, +bytes);
  const group = kit.bind(step, { 0: large ?? kit.count });
  return () => kit.compute("sim", [step, group]);
}

/** Returns a function that adds the resources' contents to the hash, and one that reads it back. */
function hasher(kit, resourcesByEntryPoint) {
  const seen = kit.buffer("seen", STORAGE | COPY_SRC, 4);
  const back = kit.buffer("", MAP_READ | COPY_DST, 4);
  const dispatches = Object.entries(resourcesByEntryPoint).map(([entryPoint, resources]) => {
    const pipeline = kit.computer(entryPoint);
    return [pipeline, kit.bind(pipeline, { 1: seen, ...resources })];
  });
  kit.hashes = [];
  async function readBack() {
    kit.submit((encoder) => encoder.copyBufferToBuffer(seen, back));
    await back.mapAsync(GPUMapMode.READ);
    kit.hashes.push(new Uint32Array(back.getMappedRange())[0]);
    back.unmap();
  }
  return [() => kit.compute("hash", ...dispatches), readBack];
}

/** One submit uploads `uploads` times to one uniform, from a large buffer that is mapped again. */
export function stagingRing(kit, { uploads = 2 }) {
  const [canvas, pipeline] = [kit.canvas(), kit.painter("tinted")];
  const tint = kit.buffer("tint", UNIFORM | COPY_DST);
  const [group, free] = [kit.bind(pipeline, { 2: tint }), []];
  const descriptor = { size: 2 ** 16, usage: MAP_WRITE | COPY_SRC, mappedAtCreation: true };
  return (frame) => {
    const staging = free.pop() ?? kit.device.createBuffer(descriptor);
    const values = new Float32Array(staging.getMappedRange());
    kit.submit((encoder) => {
      for (let at = 0; at < uploads; at++) {
        values.set(shade(frame + 3 * at), 4 * at);
        encoder.copyBufferToBuffer(staging, 16 * at, tint, 0, 16);
        const colour = kit.colour(canvas.getCurrentTexture(), { loadOp: at ? "load" : "clear" });
        const pass = encoder.beginRenderPass({ label: "layer", colorAttachments: [colour] });
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.setScissorRect(4 * at, 0, 4, kit.size[1]);
        pass.draw(3);
        pass.end();
      }
      staging.unmap();
    });
    staging.mapAsync(GPUMapMode.WRITE).then(() => free.push(staging));
  };
}

/** Sixteen small images a frame, which overlap, each after a pass has read the atlas. */
export function atlas(kit, { side = 4096, drawnTo }) {
  const usage = UPLOADED | RENDER_ATTACHMENT;
  const texture = kit.texture("atlas", { size: [+side, +side], usage });
  const [hash, readBack] = hasher(kit, { hash_image: { 3: texture.createView() } });
  return (frame) => {
    for (let at = 0; at < 16; at++) {
      hash();
      const grey = (frame * 16 + at * 7 + 1) % 256;
      const source = new ImageData(new Uint8ClampedArray(256).fill(grey), 8);
      const origin = at % 2 ? [3 * at, 0] : { x: 3 * at };
      kit.device.queue.copyExternalImageToTexture({ source }, { texture, origin }, [8, 8]);
    }
    const colorAttachments = [kit.colour(texture, { loadOp: "load" })];
    if (drawnTo) kit.render("drawn", { colorAttachments }, () => {});
    hash();
    return readBack();
  };
}

/** Multisampled colour, depth and stencil, all loaded from the frame before. */
export function multisampled(kit) {
  const more = { size: [8, 8], sampleCount: 4, usage: RENDER_ATTACHMENT | TEXTURE_BINDING };
  const format = "depth24plus-stencil8";
  const [colours, depths] = [kit.texture("colours", more), kit.texture("", { ...more, format })];
  const [hash, readBack] = hasher(kit, {
    hash_samples: { 4: colours.createView(), 5: depths.createView({ aspect: "depth-only" }) },
    hash_stencils: { 6: depths.createView({ aspect: "stencil-only" }) },
  });
  const [face, half] = [{ passOp: "replace" }, { srcFactor: "src", dstFactor: "one-minus-src" }];
  const pipeline = kit.painter("tinted", {
    target: { blend: { color: half, alpha: half } },
    multisample: { count: 4 },
    depthStencil: { format, depthWriteEnabled: true, depthCompare: "always", stencilFront: face },
  });
  const tint = kit.buffer("tint", UNIFORM | COPY_DST);
  const group = kit.bind(pipeline, { 2: tint });
  const loads = { depthLoadOp: "load", stencilLoadOp: "load" };
  const stores = { depthStoreOp: "store", stencilStoreOp: "store" };
  const descriptor = {
    colorAttachments: [kit.colour(colours, { loadOp: "load" })],
    depthStencilAttachment: { view: depths.createView(), ...loads, ...stores },
  };
  return (frame) => {
    hash();
    kit.device.queue.writeBuffer(tint, 0, shade(frame));
    kit.render("samples", descriptor, (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.setStencilReference(255 - (frame % 200));
      pass.draw(3);
    });
    hash();
    return readBack();
  };
}

/** The letters of `order` say what a frame does: u uploads, s uploads by staging, and r reads. */
export function compressed(kit, { order = "ur" }) {
  const size = [8, 8];
  const texture = kit.texture("packed", { size, format: "bc2-rgba-unorm", usage: UPLOADED });
  // SwiftShader decodes a compressed texture for a draw, but not for a dispatch.
  const decoded = kit.texture("decoded", { usage: RENDER_ATTACHMENT | TEXTURE_BINDING });
  const [hash, readBack] = hasher(kit, { hash_image: { 3: decoded.createView() } });
  const pipeline = kit.painter("textured");
  const group = kit.bind(pipeline, { 2: kit.filled(UNIFORM, shade(0)), 3: texture.createView() });
  function read() {
    kit.render("decode", decoded, (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.draw(3);
    });
    hash();
  }
  return (frame) => {
    for (const [at, letter] of [...order].entries()) {
      const bytes = Uint8Array.from({ length: 512 }, (_, place) => frame * 29 + at * 53 + place);
      const layout = { bytesPerRow: 256 };
      if (letter === "r") read();
      if (letter === "u") kit.device.queue.writeTexture({ texture }, bytes, layout, size);
      if (letter !== "s") continue;
      const source = { buffer: kit.filled(MAP_WRITE | COPY_SRC, bytes), ...layout };
      kit.submit((encoder) => encoder.copyBufferToTexture(source, { texture }, size));
    }
    return readBack();
  };
}

/** Each frame resolves the occlusion query that the frame before it made, and its own. */
export function olderQueries(kit) {
  const [target, pipeline] = [kit.texture(), kit.painter("tinted")];
  const group = kit.bind(pipeline, { 2: kit.filled(UNIFORM, shade(1)) });
  const occlusionQuerySet = kit.device.createQuerySet({ type: "occlusion", count: 2 });
  const results = kit.buffer("results", QUERY_RESOLVE);
  return (frame) => {
    kit.render("query", { colorAttachments: [kit.colour(target)], occlusionQuerySet }, (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.beginOcclusionQuery(frame % 2);
      pass.draw(3);
      pass.endOcclusionQuery();
    });
    kit.submit((encoder) => encoder.resolveQuerySet(occlusionQuerySet, 0, 2, results, 0));
  };
}

/**
 * A mock of a WebXR session and its binding, whose layer has a new texture in each frame. With
 * `unknown`, the probe can neither find the binding nor arm the texture, whose usage is no number.
 */
export function webxr(kit, { unknown }) {
  class Binding {
    getViewSubImage(layer) {
      layer.texture ??= kit.texture("", unknown && { usage: String(RENDER_ATTACHMENT) });
      return { colorTexture: layer.texture };
    }
  }
  if (!unknown) globalThis.XRGPUBinding = Binding;
  const [binding, layer, add] = [new Binding(), {}, kit.computer("add_one")];
  const session = {
    runFrame(callback) {
      callback();
      layer.texture.destroy();
      layer.texture = undefined;
    },
  };
  const group = kit.bind(add, { 0: kit.count });
  return () =>
    session.runFrame(() => {
      kit.compute("count", [add, group]);
      kit.render("eye", binding.getViewSubImage(layer).colorTexture, () => {});
    });
}
