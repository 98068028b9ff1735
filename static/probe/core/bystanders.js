// Tells the animation callback that draws from those that only run beside it. three.js has a loop of
// its own, which goes on while the page's loop awaits a readback, and must not cut that frame up.

import { state } from "./state.js";

/** @import { Animation } from "./animation.js" */

/** @type {WeakSet<Function>} The callbacks that submitted nothing when they last ran. */
const bystanders = /* @__PURE__ */ new WeakSet();
let submitted = false;
/** The latest tick in which a callback submitted. */
let drawnTick = -1;

/** @param {Animation} animation Call for a submit inside one of its callbacks. */
export function noteSubmitInCallback(animation) {
  submitted = true;
  drawnTick = animation.ticks;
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

/** @param {Animation} animation Returns whether the callbacks that are due fall in a frame's wait. */
export function isAwaiting(animation) {
  return animation.waits > 0 && !state.held && !state.frozen && onlyBystandersGoOn(animation);
}
