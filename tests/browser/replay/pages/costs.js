// Frames whose costs are known.

const { UNIFORM, COPY_DST } = GPUBufferUsage;
/** Blended, so that no GPU can skip a draw that the next one covers. */
const HALF = { srcFactor: "src-alpha", dstFactor: "one-minus-src-alpha" };
const BLENDED = { target: { blend: { color: HALF, alpha: HALF } } };

const roundsOf = (kit, pipeline, rounds) =>
  kit.bind(pipeline, { 0: kit.filled(UNIFORM, new Uint32Array([rounds])) });

/** Four draws of 12.5, 50, 12.5 and 25%, and then a pass whose top left sixteenth costs 8 times. */
export function known(kit, { rounds = 100, bundled }) {
  const [canvas, target] = [kit.canvas(), kit.texture("draws")];
  const even = kit.painter("even", BLENDED);
  const groups = [1, 4, 1, 2].map((times) => roundsOf(kit, even, times * rounds));
  const draws = (encoder) => {
    encoder.setPipeline(even);
    for (const group of groups) {
      encoder.setBindGroup(0, group);
      encoder.draw(3);
    }
    return encoder;
  };
  const bundle = draws(
    kit.device.createRenderBundleEncoder({ colorFormats: ["rgba8unorm"] }),
  ).finish();
  const constants = { CORNER_WIDTH: kit.size[0] / 4, CORNER_HEIGHT: kit.size[1] / 4 };
  const corner = kit.painter("hot_corner", {
    fragment: {
      module: kit.module,
      entryPoint: "hot_corner",
      constants,
      targets: [{ format: "rgba8unorm" }],
    },
  });
  const cornerGroup = roundsOf(kit, corner, rounds);
  return () => {
    kit.render("draws", target, bundled ? (pass) => pass.executeBundles([bundle]) : draws);
    kit.render("hot-corner", canvas.getCurrentTexture(), (pass) => {
      pass.setPipeline(corner);
      pass.setBindGroup(0, cornerGroup);
      pass.draw(3);
    });
  };
}

/** One pass, which takes a GPU a few microseconds. */
export function brief(kit, { rounds = 1 }) {
  const [target, even] = [kit.texture("target"), kit.painter("even")];
  const group = roundsOf(kit, even, rounds);
  return () =>
    kit.render("brief", target, (pass) => {
      pass.setPipeline(even);
      pass.setBindGroup(0, group);
      pass.draw(3);
    });
}

/** One uniform, written again between the submits: "heavy" does 8 times the work of "light". */
export function rewritten(kit, { rounds = 100 }) {
  const [target, even] = [kit.texture("target"), kit.painter("even")];
  const uniform = kit.buffer("rounds", UNIFORM | COPY_DST);
  const group = kit.bind(even, { 0: uniform });
  const value = new Uint32Array(1);
  return () => {
    for (const [label, times] of Object.entries({ heavy: 8, light: 1 })) {
      value[0] = times * rounds;
      kit.device.queue.writeBuffer(uniform, 0, value);
      kit.render(label, target, (pass) => {
        pass.setPipeline(even);
        pass.setBindGroup(0, group);
        pass.draw(3);
      });
    }
  };
}

/** Specks of one triangle and of two by turns, and one costly draw over the left half among them. */
export function crowd(kit, { draws = 2000, at = 700, rounds = 2000 }) {
  const canvas = kit.canvas();
  const [even, speck] = [
    kit.painter("even", BLENDED),
    kit.painter("red", { vertex: { entryPoint: "speck" } }),
  ];
  const group = roundsOf(kit, even, rounds);
  const [width, height] = kit.size;
  return () =>
    kit.render("crowd", canvas.getCurrentTexture(), (pass) => {
      pass.setPipeline(speck);
      for (let draw = 0; draw < draws; draw++) {
        if (draw != at) {
          pass.draw(draw % 2 ? 3 : 6, 1, 0, draw);
          continue;
        }
        pass.setPipeline(even);
        pass.setBindGroup(0, group);
        pass.setScissorRect(0, 0, width / 2, height);
        pass.draw(3);
        pass.setScissorRect(0, 0, width, height);
        pass.setPipeline(speck);
      }
    });
}
