// Frames with one fault each, or none, under labels that give nothing away.

const { UNIFORM, STORAGE, COPY_DST, MAP_READ } = GPUBufferUsage;
const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC } = GPUTextureUsage;
const HALF = { srcFactor: "src-alpha", dstFactor: "one-minus-src-alpha" };
const DEPTH = { format: "depth24plus", depthWriteEnabled: true, depthCompare: "less" };

const roundsOf = (kit, rounds) => kit.filled(UNIFORM, new Uint32Array([rounds]));

/** The function that draws one quarter of a target. */
function quarter(kit, place, { rounds = 2, side = 1, entry = "shade", ...more } = {}) {
  const vertex = { constants: { SIDE: side } };
  const pipeline = kit.painter(entry, { label: "abcd"[place], vertex, ...more });
  const group = kit.bind(pipeline, { 0: roundsOf(kit, rounds) });
  return (pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.draw(6 * side * side, 1, 0, place);
  };
}

/** Four quarters, of which "c" has `odd` and is drawn `times`. */
function quarters(kit, { odd, times = 1, ...all } = {}) {
  const draws = [0, 1, 2, 3].map((at) => quarter(kit, at, at === 2 ? { ...all, ...odd } : all));
  draws.splice(2, 1, ...Array(times).fill(draws[2]));
  return (pass) => draws.forEach((draw) => draw(pass));
}

function onCanvas(kit, fill) {
  const canvas = kit.canvas();
  return () => kit.render("one", canvas.getCurrentTexture(), fill);
}

export const none = (kit, { rounds = 2 }) => onCanvas(kit, quarters(kit, { rounds }));

export const fragment = (kit, { rounds = 400 }) =>
  onCanvas(kit, quarters(kit, { odd: { rounds } }));

export const vertex = (kit, { side = 200 }) => onCanvas(kit, quarters(kit, { odd: { side } }));

export function overdraw(kit, { layers = 60 }) {
  const odd = { target: { blend: { color: HALF, alpha: HALF } } };
  return onCanvas(kit, quarters(kit, { odd, times: +layers }));
}

/** The heavy shader discards half of its pixels, and writes the depth of the others. */
export function cutout(kit, { rounds = 400 }) {
  const [canvas, depth] = [kit.canvas(), kit.texture("x", { format: DEPTH.format })];
  const fill = quarters(kit, { depthStencil: DEPTH, odd: { rounds, entry: "cut" } });
  const depthStencilAttachment = {
    view: depth.createView(),
    depthClearValue: 1,
    depthLoadOp: "clear",
    depthStoreOp: "store",
  };
  return () => {
    const colorAttachments = [kit.colour(canvas.getCurrentTexture())];
    kit.render("one", { colorAttachments, depthStencilAttachment }, fill);
  };
}

/** A pass with no colour. Its dense mesh has no fragment shader, or one that only discards. */
export function shadow(kit, { masked, side = 200 }) {
  const fragment = masked && { module: kit.module, entryPoint: "mask", targets: [] };
  const vertex = { constants: { SIDE: side } };
  const pipeline = kit.painter("a", { vertex, fragment, depthStencil: DEPTH });
  const depth = kit.texture("x", { format: DEPTH.format });
  const depthStencilAttachment = {
    view: depth.createView(),
    depthClearValue: 1,
    depthLoadOp: "clear",
    depthStoreOp: "discard",
  };
  return () =>
    kit.render("one", { colorAttachments: [], depthStencilAttachment }, (pass) => {
      pass.setPipeline(pipeline);
      pass.draw(6 * side * side);
    });
}

export function busy(kit, { ms = 150 }) {
  const draw = fragment(kit, { rounds: 100 });
  return () => {
    for (const until = performance.now() + ms; performance.now() < until;);
    draw();
  };
}

/** It draws next to nothing, to four samples of every pixel. */
export function msaa(kit) {
  const [canvas, samples] = [kit.canvas(), kit.texture("x", { sampleCount: 4 })];
  const draw = quarters(kit, { rounds: 0, multisample: { count: 4 } });
  const fill = (pass) => {
    pass.setScissorRect(0, 0, 16, 16);
    draw(pass);
  };
  return () => {
    const resolveTarget = canvas.getCurrentTexture().createView();
    kit.render("one", { colorAttachments: [kit.colour(samples, { resolveTarget })] }, fill);
  };
}

/**
 * Pass "two" draws to a texture, `scale` times as wide and high as the canvas. Its `reader` is
 * nothing, the next frame, or a copy that is made on every 30th frame.
 */
export function offscreen(kit, { reader, scale = 1, rounds = 12 }) {
  const usage = RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_SRC;
  const texture = kit.texture("x", { usage, size: kit.size.map((side) => side * scale) });
  const [fill, plain, show] = [quarters(kit, { rounds }), quarters(kit), kit.painter("show")];
  const staging = kit.buffer("y", MAP_READ | COPY_DST);
  const drawCanvas = onCanvas(kit, (pass) => {
    if (reader !== "history") return plain(pass);
    pass.setPipeline(show);
    pass.setBindGroup(0, kit.bind(show, { 1: texture.createView() }));
    pass.draw(6, 4);
  });
  return (frame) => {
    drawCanvas();
    kit.render("two", texture, fill);
    if (reader === "late" && frame % 30 === 29) {
      kit.submit((encoder) => encoder.copyTextureToBuffer({ texture }, { buffer: staging }, [1]));
    }
  };
}

/** The `reader` of its cells is a copy, nothing, or another kernel on every 30th frame. */
export function compute(kit, { dispatches = 1, workgroups = 1, rounds = 0, reader = "copy" }) {
  const [step, gather] = [kit.computer("step"), kit.computer("gather")];
  const cells = kit.buffer("x", STORAGE | GPUBufferUsage.COPY_SRC, 1024 * workgroups);
  const sum = kit.buffer("y", STORAGE | COPY_DST);
  if (reader === "copy") kit.submit((encoder) => encoder.copyBufferToBuffer(cells, 0, sum, 0, 4));
  const dispatch = [step, kit.bind(step, { 0: roundsOf(kit, rounds), 2: cells }), +workgroups];
  const drawCanvas = none(kit, {});
  return (frame) => {
    kit.compute("two", ...Array(+dispatches).fill(dispatch));
    if (reader === "late" && frame % 30 === 29) {
      kit.compute("three", [gather, kit.bind(gather, { 2: cells, 3: sum })]);
    }
    drawCanvas();
  };
}
