import { build } from "../shared/three-scene.js";

const plain = await build();
const tracked = await build({ trackTimestamp: true, canvas: document.getElementById("tracked") });
for (const { renderer } of [plain, tracked]) {
  // Few pixels make the same calls, and keep a software GPU from crowding the CPU.
  renderer.setSize(32, 32);
  // The benchmark makes the animation frames, so that only one renderer works at a time.
  renderer._animation.stop();
}
let hooked = [];

/** Only while the probe sleeps. */
function useProbe(on) {
  for (const { owner, name, probed } of hooked) owner[name] = probed;
  hooked = on ? [] : overhead.methods.filter(({ owner, name, native }) => owner[name] !== native);
  for (const method of hooked) {
    method.probed = method.owner[method.name];
    method.owner[method.name] = method.native;
  }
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
  const { queue } = renderer.backend.device;
  await (bench.pageWaits ? queue.onSubmittedWorkDone() : overhead.nativeWait.call(queue));
  return ms;
}

globalThis.bench = {
  /** The wait that keeps frames from piling up is the benchmark's, unless this makes it the page's. */
  pageWaits: false,
  useProbe,
  async run([withTracking, count]) {
    for (let number = 0; number < count; number++) await frame(withTracking ? tracked : plain);
  },
  async untilProbeSleeps() {
    while (!String(requestAnimationFrame).includes("[native code]")) await frame(plain);
  },
  async alternate(pairs) {
    const times = { without: [], off: [] };
    for (let pair = 0; pair < pairs; pair++) {
      for (const on of Math.random() < 0.5 ? [true, false] : [false, true]) {
        useProbe(on);
        // Changing a prototype slows the next frames, which no real page would meet.
        const turn = [];
        for (let number = 0; number < 7; number++) turn.push(await frame(plain));
        times[on ? "off" : "without"].push(turn.slice(2).sort((a, b) => a - b)[2]);
      }
    }
    return times;
  },
};
