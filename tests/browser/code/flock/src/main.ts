import { Flock, findNeighbours, throughLibrary } from "./flock";

const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
const flock = new Flock();

Object.assign(globalThis, {
  worker,
  kept: [findNeighbours, throughLibrary],
  stacks: async () => ({
    findNeighbours: findNeighbours([]).stack,
    Flock: flock.made,
    steer: flock.steer(),
    throughLibrary: throughLibrary(),
    inWorker: await new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.postMessage(0);
    }),
  }),
});
