// Animation loops whose frames go on after their callback, or that come from elsewhere.

import { makeKit, nextFrame, sleep } from "./kit.js";

function spin(ms) {
  const until = performance.now() + ms;
  while (performance.now() < until);
}

/** Resolves to how long each frame awaited, by the page's own clock. */
export async function workAndAwaits({ awaited, frames }) {
  const kit = await makeKit();
  const read = kit.device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ });
  const once = {
    readback: () => read.mapAsync(GPUMapMode.READ).then(() => read.unmap()),
    queue: () => kit.device.queue.onSubmittedWorkDone(),
    timer: () => sleep(20),
  }[awaited];
  // As a page loads, so that the loop is known for one before its first long frame.
  for (let warm = 0; warm < 3; warm++) await nextFrame().then(() => kit.submit(kit.work("warm")));
  const accounts = [];
  for (let frame = 0; frame < frames; frame++) {
    await nextFrame();
    let awaitedMs = 0;
    kit.submit(kit.work("before"));
    spin(5);
    while (awaitedMs < 100) {
      const promise = once();
      const sinceMs = performance.now();
      await promise;
      awaitedMs += performance.now() - sinceMs;
    }
    spin(10);
    kit.submit(kit.work("after"));
    accounts.push(awaitedMs);
  }
  await nextFrame();
  return accounts;
}

/** As on a three.js page, a loop that draws nothing runs beside the one that awaits. */
export async function awaitsBesideAnIdleLoop(frames) {
  const kit = await makeKit();
  const idle = () => requestAnimationFrame(idle);
  idle();
  await new Promise((resolve) => {
    requestAnimationFrame(async function frame() {
      kit.submit(kit.work("before"));
      const untilMs = performance.now() + 100;
      while (performance.now() < untilMs) await kit.device.queue.onSubmittedWorkDone();
      kit.submit(kit.work("after"));
      requestAnimationFrame(--frames ? frame : resolve);
    });
  });
}

/** In a timer's task, the loop goes on to ask for its next frame, and then the thread is blocked. */
function blockedOnceAsked(ms) {
  const block = async () => {
    for (let turn = 0; turn < 10; turn++) await undefined;
    spin(ms);
  };
  return sleep(0).then(() => void block());
}

/** Frame 20 is kept back for 400 ms: by a timer that blocks the thread, or by the page's choice. */
export async function interrupted(how) {
  const kit = await makeKit();
  for (let frame = 0; frame < 30; frame++) {
    await nextFrame();
    kit.submit(kit.work("draw"));
    if (frame !== 19) continue;
    if (how === "pause") await sleep(400);
    else await blockedOnceAsked(400);
  }
  await nextFrame();
}

export async function workAfterTheLastSubmit() {
  const kit = await makeKit();
  for (let frame = 0; frame < 5; frame++) {
    await nextFrame();
    kit.submit(kit.work("draw"));
    spin(20);
    if (frame % 2) continue;
    await kit.device.queue.onSubmittedWorkDone();
    spin(20);
  }
  await nextFrame();
}

/** Stands in for a headset's session, whose callbacks come from `schedule`. */
export async function xrSession(clock) {
  const schedule = clock === "timer" ? (run) => setTimeout(run, 10) : requestAnimationFrame;
  globalThis.XRSession = class {
    asked = 0;
    requestAnimationFrame(callback) {
      schedule(() => callback(performance.now(), { session: this }));
      return ++this.asked;
    }
    cancelAnimationFrame() {}
  };
  const kit = await makeKit();
  const session = new XRSession();
  const ids = [];
  await new Promise((done) => {
    session.requestAnimationFrame(function draw(_time, frame) {
      if (ids.length === 12) return done();
      ids.push(frame.session.requestAnimationFrame(draw));
      for (const eye of ["left", "right"]) kit.submit(kit.work(eye));
    });
  });
  return ids;
}
