// The last moments of the game, as a rewind would need them.

import { isMended } from "./mended.js";

const MOMENTS = 30;
const moments = [];

/** @param {import("three/webgpu").Group} boat @param {Float32Array} birds */
export function recordMoment(boat, birds) {
  // Fault (memory, heap): without the next line, no moment is ever dropped.
  if (isMended("rewind") && moments.length >= MOMENTS) moments.shift();
  moments.push({ boat: boat.matrix.toArray(), birds: birds.slice() });
}
