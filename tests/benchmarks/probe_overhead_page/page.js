import { build } from "../shared/three-scene.js";

const plain = await build();
const tracked = await build({ trackTimestamp: true, canvas: document.getElementById("tracked") });
for (const { renderer } of [plain, tracked]) {
  // Few pixels make the same calls, and keep a software GPU from crowding the CPU.
  renderer.setSize(32, 32);
  // The benchmark makes the animation frames, so that only one renderer works at a time.
  renderer._animation.stop();
}
const hooked = overhead.methods
  .map((method) => ({ ...method, probed: method.owner[method.name] }))
  .filter(({ native, probed }) => native !== probed);

/** Only while timing is off. */
function useProbe(on) {
  for (const { owner, name, native, probed } of hooked) owner[name] = on ? probed : native;
}

/** Resolves to the milliseconds that the frame's callback took, with what the probe adds to it. */
async function frame(app) {
  const { renderer } = app;
  const ms = await new Promise((resolve) => {
    let start;
    overhead.nativeFrame(() => (start = performance.now()));
    requestAnimationFrame((time) => {
      renderer.info.reset();
      renderer._nodes.nodeFrame.update();
      renderer.info.frame = renderer._nodes.nodeFrame.frameId;
      app.frame(time);
      if (app !== tracked) return;
      renderer.resolveTimestampsAsync("compute");
      renderer.resolveTimestampsAsync("render");
    });
    overhead.nativeFrame(() => resolve(performance.now() - start));
  });
  await renderer.backend.device.queue.onSubmittedWorkDone();
  return ms;
}

globalThis.bench = {
  useProbe,
  async run([withTracking, count]) {
    for (let number = 0; number < count; number++) await frame(withTracking ? tracked : plain);
    // Longer than the probe waits before it sends a batch.
    await new Promise((resolve) => setTimeout(resolve, 300));
  },
  async alternate(pairs) {
    const times = { without: [], off: [] };
    let frames = 0;
    overhead.taskMs = 0;
    for (let pair = 0; pair < pairs; pair++) {
      for (const on of Math.random() < 0.5 ? [true, false] : [false, true]) {
        useProbe(on);
        // Changing a prototype slows the next frames, which no real page would meet.
        const turn = [];
        for (let number = 0; number < 7; number++) turn.push(await frame(plain));
        times[on ? "off" : "without"].push(turn.slice(2).sort((a, b) => a - b)[2]);
        frames += 7;
      }
    }
    return { ...times, taskMsAFrame: overhead.taskMs / frames };
  },
};
