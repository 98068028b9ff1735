import { timeFrame } from "./frames.js";
import { buildApp } from "./three-app.js";

const plain = await buildApp();
const tracked = await buildApp({ trackTimestamp: true, canvas: document.getElementById("tracked") });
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

const frame = ({ draw, queue }) => timeFrame(draw, queue);

globalThis.bench = {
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
