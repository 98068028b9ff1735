// Each feature of WebGPU that replay must follow, as passes whose output changes with every frame.

const { COPY_DST, COPY_SRC, INDEX, INDIRECT, MAP_WRITE, QUERY_RESOLVE, STORAGE, UNIFORM, VERTEX } =
  GPUBufferUsage;
const { RENDER_ATTACHMENT, STORAGE_BINDING, TEXTURE_BINDING, TRANSIENT_ATTACHMENT } =
  GPUTextureUsage;
const UPLOADED = TEXTURE_BINDING | GPUTextureUsage.COPY_DST;

const shade = (frame) => new Float32Array([(frame % 200) / 255, 0.25, 0.5, 1]);

/** A function that draws one triangle with these resources. */
function drawing(kit, fragment, resources, options) {
  const pipeline = kit.painter(fragment, options);
  const group = resources && kit.bind(pipeline, resources);
  return (pass, bound) => {
    pass.setPipeline(pipeline);
    if (group || bound) pass.setBindGroup(0, group ?? kit.bind(pipeline, bound));
    pass.draw(3);
  };
}

/** The same, in a colour that `set` changes. */
function tinted(kit, options) {
  const tint = kit.buffer("tint", UNIFORM | COPY_DST);
  const set = (frame) => kit.device.queue.writeBuffer(tint, 0, shade(frame));
  return { tint, set, draw: drawing(kit, "tinted", { 1: tint }, options) };
}

function sketch(frame) {
  const canvas = new OffscreenCanvas(16, 16);
  Object.assign(canvas.getContext("2d"), { fillStyle: `rgb(${frame % 200} 9 99)` }).fillRect(
    0,
    0,
    16,
    16,
  );
  return canvas;
}

const FEATURES = {
  bundles(kit) {
    const [target, { set, draw }] = [kit.texture(), tinted(kit)];
    const encoder = kit.device.createRenderBundleEncoder({ colorFormats: ["rgba8unorm"] });
    drawing(kit, "green")(encoder);
    draw(encoder);
    const bundle = encoder.finish();
    return (frame) => {
      set(frame);
      kit.render("bundles", target, (pass) => pass.executeBundles([bundle, bundle].values()));
    };
  },
  indirect(kit) {
    const [target, plan] = [kit.texture(), kit.computer("plan")];
    const listed = kit.buffer("arguments", STORAGE | INDIRECT, 32);
    const group = kit.bind(plan, { 0: kit.count, 7: listed });
    const buffers = [
      { arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: "float32x2" }] },
    ];
    const pipeline = kit.painter("green", { vertex: { entryPoint: "mesh", buffers } });
    const corners = kit.filled(VERTEX, new Float32Array([-1, -1, -0.5, -1, -1, 0, 0, 0]));
    const indices = kit.filled(INDEX, new Uint16Array([0, 1, 2, 1, 2, 3]));
    return () => {
      kit.compute("plan", [plan, group]);
      kit.render("indirect", target, (pass) => {
        pass.setPipeline(pipeline);
        pass.setVertexBuffer(0, corners);
        pass.setIndexBuffer(indices, "uint16");
        pass.drawIndexed(6, 2);
        pass.drawIndirect(listed, 0);
        pass.drawIndexedIndirect(listed, 0);
      });
    };
  },
  offsets(kit) {
    const { device } = kit;
    const entries = [
      { binding: 1, visibility: GPUShaderStage.FRAGMENT, buffer: { hasDynamicOffset: true } },
    ];
    const layout = device.createPipelineLayout({
      bindGroupLayouts: [device.createBindGroupLayout({ entries })],
    });
    const [target, pipeline] = [kit.texture(), kit.painter("tinted", { layout })];
    const tints = kit.buffer("tints", UNIFORM | COPY_DST, 512);
    const group = kit.bind(pipeline, { 1: { buffer: tints, size: 16 } });
    const [heap, offsets] = [new Float32Array(64), new Uint32Array(4)];
    return (frame) => {
      heap.set(shade(frame), 20);
      device.queue.writeBuffer(tints, 256, heap, 20, 4);
      kit.render("offsets", target, (pass) => {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group, [0]);
        pass.draw(3);
        offsets[2] = 256;
        pass.setBindGroup(0, group, offsets, 2, 1);
        offsets[2] = 0;
        pass.setViewport(0, 0, 20, 20, 0, 1);
        pass.draw(3);
      });
      heap.fill(0);
    };
  },
  immediates(kit) {
    const code = `var<immediate> tint: vec4f;
      @fragment fn main() -> @location(0) vec4f { return tint; }`;
    const fragment = {
      module: kit.device.createShaderModule({ code }),
      targets: [{ format: "rgba8unorm" }],
    };
    const [target, pipeline] = [kit.texture(), kit.painter("immediate", { fragment })];
    return (frame) =>
      kit.render("immediates", target, (pass) => {
        const values = shade(frame);
        pass.setPipeline(pipeline);
        pass.setImmediates(0, values);
        pass.draw(3);
        pass.setImmediates(0, values.fill(0.5), 2, 1);
        pass.setScissorRect(0, 0, 9, 9);
        pass.draw(3);
      });
  },
  stencil(kit) {
    const format = "depth24plus-stencil8";
    const [samples, resolved] = [kit.texture("", { sampleCount: 4 }), kit.texture()];
    const depth = kit.texture("depth", { format, sampleCount: 4 }).createView();
    const depthStencil = {
      format,
      depthWriteEnabled: true,
      depthCompare: "always",
      stencilFront: { passOp: "replace" },
    };
    const { set, draw } = tinted(kit, { multisample: { count: 4 }, depthStencil });
    const loads = {
      depthLoadOp: "load",
      depthStoreOp: "store",
      stencilLoadOp: "load",
      stencilStoreOp: "store",
    };
    return (frame) => {
      set(frame);
      const colorAttachments = [kit.colour(samples, { resolveTarget: resolved.createView() })];
      kit.render(
        "stencil",
        { colorAttachments, depthStencilAttachment: { view: depth, ...loads } },
        (pass) => {
          pass.setStencilReference(frame % 200);
          draw(pass);
        },
      );
    };
  },
  transient(kit) {
    const samples = kit.texture("", {
      sampleCount: 4,
      usage: RENDER_ATTACHMENT | TRANSIENT_ATTACHMENT,
    });
    const [resolved, { set, draw }] = [kit.texture(), tinted(kit, { multisample: { count: 4 } })];
    return (frame) => {
      set(frame);
      const colour = kit.colour(samples, { storeOp: "discard", resolveTarget: resolved });
      kit.render("transient", { colorAttachments: [colour] }, draw);
    };
  },
  queries(kit) {
    const [target, draw] = [kit.texture(), drawing(kit, "green")];
    const occlusionQuerySet = kit.device.createQuerySet({ type: "occlusion", count: 2 });
    const querySet = kit.device.createQuerySet({ type: "timestamp", count: 2 });
    const timestampWrites = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
    const [seen, times] = ["seen", "times"].map((label) => kit.buffer(label, QUERY_RESOLVE));
    return (frame) => {
      const descriptor = {
        colorAttachments: [kit.colour(target)],
        occlusionQuerySet,
        timestampWrites,
      };
      kit.render("queries", descriptor, (pass) => {
        pass.pushDebugGroup("outer");
        for (const query of [0, 1]) {
          pass.pushDebugGroup(`query ${query}`);
          pass.beginOcclusionQuery(query);
          pass.setScissorRect(0, 0, (frame + query) % 2, 5);
          draw(pass);
          pass.insertDebugMarker("between");
          draw(pass);
          pass.endOcclusionQuery();
          pass.popDebugGroup();
        }
        pass.popDebugGroup();
      });
      kit.submit((encoder) => {
        encoder.resolveQuerySet(occlusionQuerySet, 0, 2, seen, 0);
        encoder.resolveQuerySet(querySet, 0, 2, times, 0);
      });
    };
  },
  video(kit) {
    const [target, draw] = [kit.texture(), drawing(kit, "played")];
    return (frame) => {
      const source = new VideoFrame(sketch(frame), { timestamp: frame });
      kit.render("video", target, (pass) =>
        draw(pass, { 3: kit.device.importExternalTexture({ source }) }),
      );
      source.close();
    };
  },
  uploads(kit) {
    const { queue } = kit.device;
    const image = kit.texture("image", { size: [16, 16], usage: UPLOADED | RENDER_ATTACHMENT });
    const packed = kit.texture("packed", {
      size: [8, 8],
      format: "bc1-rgba-unorm",
      mipLevelCount: 4,
      usage: UPLOADED,
    });
    const [first, second] = [kit.texture(), kit.texture()];
    const draw = drawing(kit, "textured");
    return (frame) => {
      const source = sketch(frame).transferToImageBitmap();
      queue.copyExternalImageToTexture({ source }, { texture: image }, [16, 16]);
      source.close();
      kit.render("image", first, (pass) => draw(pass, { 2: image.createView() }));
      const bytes = new Uint8Array(200).fill(frame, 100);
      queue.writeTexture(
        { texture: image, origin: { x: 1 } },
        bytes,
        { offset: 100, bytesPerRow: 8 },
        { width: 2, height: 2 },
      );
      queue.writeTexture({ texture: packed }, bytes.subarray(100), { bytesPerRow: 16 }, [8, 8]);
      kit.render("written", second, (pass) => {
        draw(pass, { 2: packed.createView() });
        pass.setScissorRect(0, 0, 9, 9);
        draw(pass, { 2: image.createView() });
      });
    };
  },
  staging(kit) {
    const [target, { tint, draw }] = [kit.texture(), tinted(kit)];
    const spare = [];
    return (frame) => {
      const usage = MAP_WRITE | COPY_SRC;
      const staging =
        spare.pop() ?? kit.device.createBuffer({ usage, size: 16, mappedAtCreation: true });
      new Float32Array(staging.getMappedRange()).set(shade(frame));
      staging.unmap();
      kit.submit((encoder) => encoder.copyBufferToBuffer(staging, tint));
      kit.render("staging", target, draw);
      staging.mapAsync(GPUMapMode.WRITE).then(() => spare.push(staging));
    };
  },
  shortLived(kit) {
    const [target, draw] = [kit.texture(), drawing(kit, "tinted")];
    return (frame) => {
      const [tint, scratch] = [kit.filled(UNIFORM, shade(frame)), kit.texture()];
      for (const texture of [scratch, target])
        kit.render("short-lived", texture, (pass) => draw(pass, { 1: tint }));
      tint.destroy();
      scratch.destroy();
    };
  },
  early(kit) {
    const [target, { set, draw }] = [kit.texture(), tinted(kit)];
    let next;
    return (frame) => {
      set(frame);
      if (next) kit.device.queue.submit([next.finish()]);
      next = kit.device.createCommandEncoder();
      const pass = next.beginRenderPass({ label: "early", colorAttachments: [kit.colour(target)] });
      draw(pass);
      pass.end();
    };
  },
  canvases(kit) {
    const [drawn, stored] = [kit.canvas(), kit.canvas({ usage: STORAGE_BINDING })];
    const [store, { set, draw }] = [kit.computer("store"), tinted(kit)];
    const volume = kit.texture("volume", {
      size: [4, 4, 4],
      dimension: "3d",
      format: "r32float",
      usage: STORAGE_BINDING,
    });
    const line = kit.texture("line", {
      size: [16],
      dimension: "1d",
      format: "r32uint",
      usage: STORAGE_BINDING,
    });
    return (frame) => {
      set(frame);
      kit.render("canvas", drawn.getCurrentTexture(), draw);
      const views = [stored.getCurrentTexture(), volume, line].map((texture) =>
        texture.createView(),
      );
      kit.compute("stored", [
        store,
        kit.bind(store, { 0: kit.count, 4: views[0], 5: views[1], 6: views[2] }),
        ...kit.size,
      ]);
    };
  },
  layers(kit) {
    const array = kit.texture("array", { size: [...kit.size, 3], mipLevelCount: 2 });
    const { set, draw } = tinted(kit);
    return (frame) => {
      set(frame);
      const view = array.createView({
        dimension: "2d",
        baseArrayLayer: 2,
        baseMipLevel: 1,
        mipLevelCount: 1,
      });
      kit.render("layer", { colorAttachments: [{ view, loadOp: "load", storeOp: "store" }] }, draw);
    };
  },
};

/** Those below run only when they are named. */
const SPECIAL = {
  plain(kit) {
    const [canvas, { set, draw }] = [kit.canvas(), tinted(kit)];
    return (frame) => (set(frame), kit.render("plain", canvas.getCurrentTexture(), draw));
  },
  weights(kit) {
    const [infer, weights] = [
      kit.computer("infer"),
      kit.buffer("weights", STORAGE | COPY_DST, 2 ** 22),
    ];
    const group = kit.bind(infer, { 0: kit.count, 7: kit.buffer("result", STORAGE), 8: weights });
    return () => kit.compute("infer", [infer, group]);
  },
  racing(kit) {
    const [race, tickets] = [kit.computer("race"), kit.buffer("tickets", STORAGE, 2 ** 17)];
    const group = kit.bind(race, { 9: tickets });
    return () => kit.compute("race", [race, group, 30000]);
  },
  /** It logs the timestamps of the frame before, which replay cannot bring back. */
  clocked(kit) {
    const [target, { tint, draw }] = [kit.texture(), tinted(kit)];
    const querySet = kit.device.createQuerySet({ type: "timestamp", count: 2 });
    const [times, log] = [
      kit.buffer("times", QUERY_RESOLVE | COPY_SRC),
      kit.buffer("log", COPY_DST),
    ];
    const timestampWrites = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
    return () => {
      kit.submit((encoder) => encoder.copyBufferToBuffer(times, log));
      kit.render("clocked", { colorAttachments: [kit.colour(target)], timestampWrites }, draw);
      kit.submit((encoder) => encoder.resolveQuerySet(querySet, 0, 2, times, 0));
    };
  },
  invalid(kit) {
    const target = kit.texture();
    return () => kit.render("invalid", target, (pass) => pass.draw(3));
  },
};

export function frame(kit, { only }) {
  const add = kit.computer("add_one");
  const group = kit.bind(add, { 0: kit.count });
  const chosen = only ? [{ ...FEATURES, ...SPECIAL }[only]] : Object.values(FEATURES);
  const draws = chosen.map((feature) => feature(kit));
  return (number) => {
    kit.compute("count", [add, group]);
    for (const draw of draws) draw(number);
  };
}
