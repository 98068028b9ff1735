// Tells the animation callback that draws from those that only run beside it. three.js has a loop of
// its own, which goes on while the page's loop awaits a readback, and must not cut that frame up.

import { now, state } from "./state.js";

/** @import { Animation } from "./animation.js" */

/** A frame's first wait takes as long as the GPU does. Waits that go on for this long after it
 * are a computation's, which only began in a callback. */
const PATIENCE_MS = 2000;

/** @type {WeakSet<Function>} The callbacks that submitted nothing when they last ran. */
const bystanders = /* @__PURE__ */ new WeakSet();
let submitted = false;
/** The latest tick in which a callback submitted. */
let drawnTick = -1;
/** When the first wait for the GPU since then ended. */
let resumedMs = Infinity;

/** @param {Animation} animation Call for a submit inside one of its callbacks. */
export function noteSubmitInCallback(animation) {
  submitted = true;
  drawnTick = animation.ticks;
  resumedMs = Infinity;
}

export function noteWaitEnd() {
  resumedMs = Math.min(resumedMs, now());
}

/** @param {Function} callback Call when it has returned. */
export function noteCallbackEnd(callback) {
  if (submitted) bystanders.delete(callback);
  else bystanders.add(callback);
  submitted = false;
}

/** @param {Animation} animation Returns whether the loop that has just drawn is yet to ask again. */
export function onlyBystandersGoOn({ ticks, pending }) {
  return drawnTick === ticks && [...pending.values()].every((each) => bystanders.has(each));
}

/** @param {Animation} animation Returns whether a frame awaits the GPU, or works between waits. */
export function isAwaiting(animation) {
  if (!(animation.waits || resumedMs < Infinity) || state.held || state.frozen) return false;
  const inTime = now() - resumedMs < PATIENCE_MS;
  return inTime && animation.pending.size > 0 && onlyBystandersGoOn(animation);
}
