// Pages of known runs. Each returns the wall time of every run, by the page's own stopwatch.

import { animate, makeKit, sleep } from "./kit.js";

const WORKGROUPS = 100;

function readback(kit) {
  const encoder = kit.device.createCommandEncoder();
  return kit.read(encoder, 4, (buffer) => encoder.clearBuffer(buffer));
}

function busy(ms) {
  for (const end = performance.now() + ms; performance.now() < end; );
}

/** Three submits of two passes, with 10 ms of JavaScript, and then what `finish` waits for. */
async function infer(kit, { between, finish = readback, workgroups = WORKGROUPS }) {
  const start = performance.now();
  for (let layer = 0; layer < 3; layer++) {
    const encoder = kit.work("matmul", workgroups);
    if (layer) busy(5);
    kit.submit(kit.work(layer ? "matmul" : "softmax", 1, encoder));
    await between?.(kit);
  }
  await finish(kit);
  return performance.measure("infer", { start }).duration;
}

async function repeat(count, options = () => ({}), rest = () => {}) {
  const kit = await makeKit();
  const stopwatch = [];
  while (stopwatch.length < count) {
    stopwatch.push(await infer(kit, options(stopwatch.length)));
    await rest();
  }
  return stopwatch;
}

export const backToBack = (count) => repeat(count);

export const resting = (count) => repeat(count, undefined, () => sleep(30));

export const waitingForTheQueue = (count) =>
  repeat(count, () => ({ finish: (kit) => kit.device.queue.onSubmittedWorkDone() }));

export const recycling = (count) =>
  repeat(count, () => ({ between: (kit) => void kit.device.queue.onSubmittedWorkDone().then() }));

export const twoOutputsTogether = (count) =>
  repeat(count, () => ({ finish: (kit) => Promise.all([readback(kit), readback(kit)]) }));

export const twoOutputsInTurn = (count) =>
  repeat(count, () => ({ finish: (kit) => readback(kit).then(() => readback(kit)) }));

/** As onnxruntime-web does. The work before the scope ends is long enough to be missed. */
export const askingForErrors = (count) =>
  repeat(count, () => ({
    async finish(kit) {
      kit.device.pushErrorScope("validation");
      await readback(kit);
      busy(10);
      await kit.device.popErrorScope();
    },
  }));

export function besideASpinner(count) {
  requestAnimationFrame(function spin(time) {
    document.body.style.rotate = `${time}deg`;
    requestAnimationFrame(spin);
  });
  return sleep(100).then(() => resting(count));
}

export const promptsAndTokens = (count) =>
  repeat(count, (number) => ({ workgroups: number % 4 ? 10 : WORKGROUPS }));

export const readingEachLayer = (count) => repeat(count, () => ({ between: readback }));

async function onNewDevices(count, finish) {
  const stopwatch = [];
  while (stopwatch.length < count) {
    const kit = await makeKit();
    stopwatch.push(await infer(kit, { finish }));
    kit.device.destroy();
  }
  return stopwatch;
}

/** A run ends at its last wait, so the stopwatch stops before `destroy`, which may take a while. */
export const aDeviceForEachJob = (count) => onNewDevices(count, readback);

export const measuredAfterItsDeviceIsGone = (count) =>
  onNewDevices(count, (kit) => readback(kit).then(() => kit.device.destroy()));

export function forever(workgroups) {
  repeat(Infinity, () => ({ workgroups }));
}

export async function busyAfterDrawing(frames) {
  const kit = await makeKit();
  await animate(frames, () => {
    kit.submit(kit.work("step"));
    busy(20);
  });
}

/** A decode loop that samples on the GPU, and so waits only at its end. */
export async function burst(submits) {
  const kit = await makeKit();
  for (let token = 0; token < submits; token++) kit.submit(kit.work("token"));
  await readback(kit);
}
