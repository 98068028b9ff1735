// Timestamps on their way back from the GPU.

import { now } from "../core/state.js";

/** @import { Frame } from "./frame.js" */
/** @import { Pass } from "./passes.js" */
/** @import { Saved } from "./queries.js" */

/** One trip of timestamps back from the GPU, shared by all that was submitted since the last. */
export class Readback {
  /** @type {Pass[]} */
  passes = [];
  /** @type {Frame[]} Those that have ended, and are whole once it is back. */
  frames = [];
  done = false;
  /** Why it brought nothing, as a `LostReason`. */
  failure = "";
  /** @type {(() => void)[]} */
  listeners = [];

  /** @param {() => void} listener */
  whenDone(listener) {
    if (this.done) listener();
    else this.listeners.push(listener);
  }
}

/**
 * @param {Pass[]} passes
 * @param {BigUint64Array} stamps
 */
export function takeStamps(passes, stamps) {
  const readMs = now();
  for (const pass of passes) {
    const frame = /** @type {Frame} */ (pass.unreadIn);
    pass.unreadIn = undefined;
    frame.readMs = readMs;
    const { readAt } = /** @type {Saved} */ (pass.saved);
    pass.beginNs = stamps[readAt + pass.beginAt];
    pass.endNs = stamps[readAt + pass.endAt];
    const lastRead = pass.queries?.lastRead;
    if (!lastRead) continue;
    // When WebGPU rejects the page's submit, the queries keep what they held a whole turn of the
    // ring ago. That is further back than Python remembers, and would look like a clock reset.
    const unchanged =
      lastRead.stamps[pass.begin] === pass.beginNs && lastRead.stamps[pass.end] === pass.endNs;
    if (unchanged && pass.endNs && lastRead.frames[pass.begin] !== frame.number) {
      pass.untimed = "stale";
    }
    lastRead.stamps[pass.begin] = pass.beginNs;
    lastRead.stamps[pass.end] = pass.endNs;
    lastRead.frames[pass.begin] = frame.number;
  }
}
