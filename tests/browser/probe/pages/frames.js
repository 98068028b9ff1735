// Ways to encode and submit that lead a profiler to the wrong frame or the wrong name.

import { animate, HEAVY, makeKit, nextFrame, sleep } from "./kit.js";

export async function awkwardDescriptors() {
  const kit = await makeKit();
  const pipeline = kit.painter();
  const [wide, small] = [kit.texture(), kit.texture({ size: [8, 8] })];
  class Described {
    #label = "instance";
    get label() {
      return this.#label;
    }
    get colorAttachments() {
      return [kit.color(wide)].values();
    }
  }
  const frozen = Object.freeze({ label: "frozen" });
  const [reused, color, buffers] = [{}, {}, []];
  const changes = [];
  await animate(4, () => {
    const encoder = kit.device.createCommandEncoder();
    for (const [label, texture] of Object.entries({ wide, small })) {
      Object.assign(reused, {
        label,
        colorAttachments: [Object.assign(color, kit.color(texture))],
      });
      kit.paint(encoder, reused, pipeline);
      changes.push(...Object.keys(reused).slice(2));
    }
    kit.work(frozen, 1, encoder);
    kit.paint(encoder, new Described(), pipeline);
    Object.assign(reused, { label: "", colorAttachments: [] });
    color.view = color.loadOp = null;
    buffers.push(encoder.finish());
    kit.device.queue.submit(buffers);
    if (buffers.length !== 1) changes.push("submit array");
    buffers.length = 0;
    kit.device.queue.submit(new Set([kit.work("from a set").finish()]).values());
  });
  return changes;
}

export async function shuffledEncoders() {
  const kit = await makeKit();
  await animate(5, () => {
    const encoders = Array.from({ length: 17 }, () => kit.device.createCommandEncoder());
    const passes = encoders.map((encoder, at) => encoder.beginComputePass({ label: `pass ${at}` }));
    passes.forEach((pass, at) => kit.dispatch(pass, at === 3 ? HEAVY : 1));
    encoders.forEach((_, turn) => kit.submit(encoders[(turn * 5) % 17]));
  });
}

export async function unsubmittedAndEarly() {
  const kit = await makeKit();
  const kept = [];
  const ancient = kit.work("ancient", HEAVY);
  let early = kit.work("early a");
  await animate(12, (number) => {
    // Together these are more than twice the queries that a set can hold.
    const wasted = kit.device.createCommandEncoder();
    for (let pass = 0; pass < 400; pass++) kit.work("never", 1, wasted);
    kept.push(wasted.finish());
    kit.submit(early, kit.work("now"));
    if (number === 11) kit.submit(ancient);
    early = kit.work(number % 2 ? "early a" : "early b");
  });
}

export async function submits(count) {
  const kit = await makeKit();
  for (let number = 0; number < count; number++) kit.submit(kit.work("step"));
}

export const submitOnce = () => submits(1);

export async function submitsAfterOneAnimationFrame() {
  await nextFrame();
  await sleep(100);
  await submits(3);
}

export async function severalLoops() {
  const kit = await makeKit();
  const log = [];
  const loop = (name, count, draw) =>
    new Promise((resolve) => {
      const frame = async function (...args) {
        log.push([name, args.length, typeof args[0], this === undefined]);
        if (--count) log.push(requestAnimationFrame(frame));
        await draw();
        if (!count) resolve();
      };
      log.push(requestAnimationFrame(frame));
    });
  const cancelled = () => requestAnimationFrame(() => log.push("cancelled"));
  await Promise.all([
    loop("first", 6, () => {
      kit.submit(kit.work("first"));
      log.push(cancelAnimationFrame(cancelled()));
    }),
    loop("second", 6, async () => {
      await Promise.resolve();
      kit.submit(kit.work("second"));
    }),
  ]);
  log.push(setTimeout(() => {}));
  return log;
}

export async function awaitingLoop() {
  const kit = await makeKit();
  await nextFrame();
  for (let number = 0; number < 5; number++) {
    await nextFrame();
    kit.submit(kit.work("before"));
    await sleep(1);
    kit.submit(kit.work("after"));
  }
}

export async function manyPasses(count) {
  const kit = await makeKit();
  await animate(3, () => {
    const encoder = kit.device.createCommandEncoder();
    for (let pass = 0; pass < count; pass++) kit.work(`pass ${pass}`, 1, encoder);
    kit.submit(encoder);
  });
}

export async function rejectedAfterAWholeRing() {
  const kit = await makeKit();
  for (let number = 0; number < 150; number++) kit.submit(kit.work("good"));
  const encoder = kit.work("rejected");
  encoder.popDebugGroup();
  kit.submit(encoder);
  kit.submit(kit.work("good"));
}

/** For a parent to drive: each call of the result is a frame of two submits. */
export async function twoSubmits() {
  const kit = await makeKit();
  return () => ["scene", "overlay"].forEach((label) => kit.submit(kit.work(label)));
}

export async function onParentsFrames() {
  const draw = await twoSubmits();
  for (let number = 0; number < 6; number++) {
    await new Promise((resolve) => parent.requestAnimationFrame(resolve));
    draw();
  }
}

/** The device is an iframe's, and only this document has animation frames. */
export async function inIframe(how) {
  const frame = Object.assign(document.createElement("iframe"), { src: "index.html" });
  await new Promise((resolve) => (document.body.appendChild(frame).onload = resolve));
  const inner = await frame.contentWindow.eval("import('./frames.js')");
  if (how === "borrowed") return inner.onParentsFrames();
  if (how === "called") return animate(6, await inner.twoSubmits());
  animate(Infinity, () => {});
  const draw = await inner.twoSubmits();
  await sleep(50);
  draw();
}

export async function videoFrames() {
  const draw = await twoSubmits();
  const canvas = Object.assign(document.createElement("canvas"), { width: 16, height: 16 });
  const paint = canvas.getContext("2d");
  setInterval(() => paint.fillRect(0, 0, 16, 16), 20);
  const video = Object.assign(document.createElement("video"), { muted: true });
  video.srcObject = canvas.captureStream();
  await document.body.appendChild(video).play();
  video.cancelVideoFrameCallback(video.requestVideoFrameCallback(() => (globalThis.wrong = true)));
  video.requestVideoFrameCallback(function each(_time, metadata) {
    globalThis.drawn = metadata.presentedFrames;
    video.requestVideoFrameCallback(each);
    draw();
  });
}
