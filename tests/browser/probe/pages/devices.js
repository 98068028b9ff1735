// Pages with several devices: side by side, in a worker, or one after another.

import { animate, makeKit, sleep } from "./kit.js";

const MIB = 2 ** 20;
const kept = (globalThis.kept = []);

async function start() {
  const kit = await makeKit();
  kit.hold = (label, size) => kept.push(kit.device.createBuffer({ label, size, usage: GPUBufferUsage.COPY_DST }));
  kept.push(kit);
  return kit;
}

/** The first device dispatches once a frame. The second dispatches twice, if it `submits`. */
async function sideBySide({ leaks, submits }) {
  const [first, second] = [await start(), await start()];
  first.hold("sky", MIB);
  second.hold("weights", 4 * MIB);
  await animate(Infinity, (number) => {
    first.submit(first.work("draw"));
    if (leaks) second.hold("trail", 4096);
    // It misses a frame now and then, so that the first device is the one that a report is of.
    if (submits && number % 16) second.submit(second.work("b", 1, second.work("a")));
  });
}

export const steady = () => sideBySide({ submits: true });
export const leakingSecond = () => sideBySide({ leaks: true, submits: true });
export const leakingIdle = () => sideBySide({ leaks: true });

export async function leakingWorker() {
  const worker = (globalThis.worker = new Worker("devices.js", { type: "module" }));
  await new Promise((ready) => (worker.onmessage = ready));
  const kit = await start();
  let answered = Promise.resolve();
  // The page waits for the worker, so that their rates do not depend on the machine.
  for (let number = 0; ; number++) {
    await animate(1, () => kit.submit(kit.work("draw")));
    if (number % 2) continue;
    await answered;
    answered = new Promise((done) => (worker.onmessage = done));
    worker.postMessage(0);
  }
}

if (typeof window === "undefined") {
  const kit = await start();
  onmessage = () => {
    kit.hold("trail", 4096);
    kit.submit(kit.work("b", 1, kit.work("a")));
    postMessage(0);
  };
  postMessage(0);
}

/** Each job has a device of its own, with 1 MiB. The third has 2. */
export async function jobs([count, end]) {
  for (let job = 0; job < count; job++) {
    const kit = await start();
    kit.hold("weights", job === 2 ? 2 * MIB : MIB);
    const encoder = kit.work("job");
    await kit.read(encoder, 4, (buffer) => (kept.push(buffer), encoder.clearBuffer(buffer)));
    if (end === "destroy") kit.device.destroy();
    if (end === "drop") kept.length = 0;
    await sleep(5);
  }
}
