// Copies and clears outside passes.

import { animate, makeKit } from "./kit.js";

const MIB = 2 ** 20;

async function makeCopyKit() {
  const kit = await makeKit();
  const { COPY_SRC, COPY_DST } = GPUBufferUsage;
  const buffer = (label, size = MIB) =>
    kit.device.createBuffer({ label, size, usage: COPY_SRC | COPY_DST });
  const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
  const image = (label) => ({ texture: kit.texture({ label, size: [512, 512], usage }) });
  return { ...kit, buffer, image, encoder: () => kit.device.createCommandEncoder() };
}

export async function inEveryPlace() {
  const kit = await makeCopyKit();
  const [source, grid, state] = ["source", "grid", "state"].map((label) => kit.buffer(label));
  const [scene, history] = ["scene", "history"].map(kit.image);
  const rows = (buffer) => ({ buffer, bytesPerRow: 2048 });
  await animate(4, () => {
    const encoder = kit.encoder();
    encoder.clearBuffer(grid);
    kit.work("first", 1, encoder);
    encoder.copyTextureToTexture(scene, history, { width: 512, height: 512 });
    encoder.copyBufferToBuffer(source, state);
    kit.work("second", 1, encoder);
    encoder.copyBufferToBuffer(source, 0, state, 0, 16);
    kit.work("third", 1, encoder);
    encoder.pushDebugGroup("save");
    encoder.copyTextureToBuffer(scene, rows(state), [512, 512]);
    encoder.popDebugGroup();
    for (let at = 0; at < 100; at++) encoder.copyBufferToBuffer(source, 0, grid, at * 1024, 1024);
    const alone = kit.encoder();
    alone.copyBufferToTexture(rows(source), scene, [512, 512, 1]);
    kit.submit(encoder);
    kit.submit(alone);
  });
}

/** Resolves to all that the page can see of its copies, the wrong ones included. */
export async function rightAndWrong() {
  const kit = await makeCopyKit();
  const [source, target] = ["source", "target"].map((label) => kit.buffer(label));
  kit.device.queue.writeBuffer(source, MIB - 4, new Uint32Array([7]));
  const copy = (encoder) => encoder.copyBufferToBuffer(source, target);
  const cases = [
    (encoder) => copy(encoder),
    (encoder) => encoder.copyBufferToBuffer(source, 0, target, 4, MIB),
    (encoder) => (encoder.beginComputePass(), copy(encoder)),
    (encoder) => (copy(encoder), encoder.beginComputePass()),
    (encoder) => (copy(encoder), encoder.pushDebugGroup("open")),
    (encoder) => (copy(encoder), encoder.finish(), copy(encoder)),
    (encoder) => encoder.copyBufferToBuffer(source, 0, "target", 0, MIB),
    (encoder) => encoder.clearBuffer(target, 0, Symbol()),
    (encoder) => encoder.copyTextureToTexture(),
    (encoder) => encoder.copyTextureToTexture(kit.image(), kit.image(), [512, 512].values()),
  ];
  const seen = [];
  for (const encode of cases) {
    const encoder = kit.encoder();
    kit.device.pushErrorScope("validation");
    try {
      encode(encoder);
      kit.submit(encoder);
    } catch (error) {
      seen.push(String(error));
    }
    seen.push((await kit.device.popErrorScope())?.message ?? "no error");
  }
  const encoder = kit.encoder();
  const bytes = await kit.read(encoder, MIB, (read) => encoder.copyBufferToBuffer(target, read));
  return [...seen, new Uint32Array(bytes).at(-1)];
}
