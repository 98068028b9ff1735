// Work that comes just before an end. Each job submits `AWAITED` frames and waits for them.

import { makeKit, nextFrame, sleep } from "./kit.js";

const AWAITED = 6;

async function mapped(kit, encoder) {
  await kit.read(encoder, 4, (buffer) => encoder.clearBuffer(buffer));
}

const JOBS = {
  async eachAwaited(kit) {
    for (let number = 0; number < AWAITED; number++) {
      kit.submit(kit.work("step"));
      await kit.device.queue.onSubmittedWorkDone();
    }
  },
  /** Its labels have numbers, so their names have not settled by the end. */
  async lastMapped(kit) {
    for (let number = 1; number < AWAITED; number++) kit.submit(kit.work(`step ${number}`));
    await mapped(kit, kit.work(`step ${AWAITED}`));
  },
  /** Its last frame is still open at the end. */
  async animated(kit) {
    await nextFrame();
    for (let number = 0; number < AWAITED; number++) {
      await nextFrame();
      kit.submit(kit.work("step"));
    }
    await kit.device.queue.onSubmittedWorkDone();
  },
};

/** Do the job, and then submit `more` frames that nothing waits for. */
export async function work({ job, more = 0 }) {
  const kit = (globalThis.kit = await makeKit());
  await JOBS[job](kit);
  for (let number = 0; number < more; number++) {
    if (job === "animated") await nextFrame();
    kit.submit(kit.work("step"));
  }
  return kit;
}

function inWorker(task, then) {
  const source = `const base = ${JSON.stringify(location.href)}, get = fetch;
    fetch = (path) => get(new URL(path, base));
    import(${JSON.stringify(import.meta.url)})
      .then((all) => all.work(${JSON.stringify(task)})).then(() => { postMessage(0); ${then} });`;
  const worker = new Worker(URL.createObjectURL(new Blob([source])));
  return new Promise((resolve) => (worker.onmessage = () => resolve(worker)));
}

async function inWindow(other, task) {
  while (other.location.href === "about:blank" || other.document.readyState !== "complete") {
    await sleep(5);
  }
  await other.eval(`import("./ends.js").then((all) => all.work(${JSON.stringify(task)}))`);
}

export const submitted = async (task) => void (await work(task));
export const destroyed = async (task) => (await work(task)).device.destroy();
export const navigated = async (task) => void (await work(task), (location.search = "?elsewhere"));
export const reloaded = async (task) => void (await work(task), location.reload());
export const terminated = async (task) => (await inWorker(task, "")).terminate();
export const closedItself = async (task) => void (await inWorker(task, "close()"));

export async function iframeRemoved(task) {
  const frame = Object.assign(document.createElement("iframe"), { src: "index.html" });
  await inWindow(document.body.appendChild(frame).contentWindow, task);
  frame.remove();
}

export async function popupClosed(task) {
  const popup = open("index.html");
  await inWindow(popup, task);
  popup.close();
}

/** One token of a model. With `waits`, it asks after every submit when that is done. */
export async function burst({ count, waits }) {
  const kit = await makeKit();
  const order = [];
  for (let number = 1; number < count; number++) {
    kit.submit(kit.work("step"));
    if (waits) kit.device.queue.onSubmittedWorkDone().then(() => order.push(number));
  }
  await mapped(kit, kit.work("step"));
  kit.device.destroy();
  return order;
}

/** On `scripted-gpu.js`. What has settled once each of three maps is over, and in which order. */
export async function mapsAheadOfLaterWork() {
  const kit = await makeKit();
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const buffer = kit.device.createBuffer({ size: 4, usage });
  const first = kit.work("first");
  first.clearBuffer(buffer);
  kit.submit(first);
  kit.submit(kit.work("later"));
  const settled = [];
  buffer.mapAsync(GPUMapMode.READ).then(() => settled.push("map"));
  const [firstReadback, laterReadback, own] = script.maps;
  const seen = [];
  for (const finish of [own, firstReadback, laterReadback]) {
    finish();
    if (finish === own) kit.device.popErrorScope().then(() => settled.push("scope"));
    await scheduler.yield();
    seen.push([...settled]);
  }
  return seen;
}

/** One frame of two submits, with a wait between them and none after. */
export async function waitsInMidFrame() {
  const kit = await makeKit();
  await nextFrame();
  await nextFrame();
  kit.submit(kit.work("awaited"));
  await kit.device.queue.onSubmittedWorkDone();
  kit.submit(kit.work("late"));
  kit.device.destroy();
}

/** The frames after the awaited ones keep the GPU busy, so that they cannot come back in time. */
export async function busy(more) {
  const kit = await work({ job: "eachAwaited" });
  for (let number = 0; number < more; number++) kit.submit(kit.work("step", 65535));
}

/** A loop that waits in every frame, for longer than the probe reads back each of them. */
export async function alwaysWaits(count) {
  const kit = await makeKit();
  for (let number = 0; number < count; number++) {
    await nextFrame();
    kit.submit(kit.work("step"));
    await kit.device.queue.onSubmittedWorkDone();
  }
  kit.device.destroy();
}

/** A worker is terminated in the middle of a task that goes on after a burst of submits. */
export async function terminatedAfterBurst(more) {
  const then = `for (let n = 0; n < ${more}; n++) kit.submit(kit.work("step"));
    Promise.resolve().then(() => { postMessage(1); for (;;); });`;
  const worker = await inWorker({ job: "eachAwaited" }, then);
  await new Promise((resolve) => (worker.onmessage = resolve));
  worker.terminate();
}

/** The next document may arrive before this one gets to run another task. */
export async function leavesAfterBurst(more) {
  await work({ job: "eachAwaited", more });
  dispatchEvent(new Event("beforeunload"));
  console.info("leaving");
  for (;;);
}
