// Pages that run until they are closed. `globalThis.drawn` counts their frames.

import { makeKit, nextFrame, sleep } from "./kit.js";

async function forever(label, wait) {
  const kit = (globalThis.kit = await makeKit());
  for (globalThis.drawn = 0; globalThis.kit === kit; globalThis.drawn++) {
    await wait(kit);
    kit.submit(kit.work(label));
  }
}

export function animated(label = "animated") {
  forever(label, nextFrame);
}

export function timed(label = "timed") {
  forever(label, () => sleep(10));
}

export function computing() {
  forever("computing", (kit) => kit.device.queue.onSubmittedWorkDone());
}

export async function idle() {
  globalThis.kit = await makeKit();
}

export async function onClick() {
  const button = document.body.appendChild(document.createElement("button"));
  button.textContent = "Start";
  timed("menu");
  button.onclick = () => {
    localStorage.clicks = Number(localStorage.clicks ?? 0) + 1;
    timed(`game ${innerWidth}x${innerHeight} visit ${localStorage.clicks}`);
    setTimeout(() => {
      globalThis.game = { ready: true };
      button.id = "playing";
    }, 300);
  };
}

/** Three submits a frame. With `bound`, through methods that it took at its start. */
export async function threeSubmits(bound) {
  const kit = await makeKit();
  const { device } = kit;
  if (bound) {
    device.queue.submit = device.queue.submit.bind(device.queue);
    device.createCommandEncoder = device.createCommandEncoder.bind(device);
  }
  globalThis.drawn = 0;
  requestAnimationFrame(function frame() {
    for (const label of ["first", "second", "third"]) kit.submit(kit.work(label));
    globalThis.drawn++;
    requestAnimationFrame(frame);
  });
}

/** Keeps the time that each frame was given, and asks for a callback that it then cancels. */
export async function keepsTimes() {
  const kit = await makeKit();
  Object.assign(globalThis, { times: [], cancelledRan: false });
  requestAnimationFrame(function frame(time) {
    times.push(time);
    kit.submit(kit.work("first"));
    kit.submit(kit.work("second"));
    cancelAnimationFrame(requestAnimationFrame(() => (globalThis.cancelledRan = true)));
    requestAnimationFrame(frame);
  });
}
