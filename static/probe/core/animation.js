// Learns where frames begin from the page's own `requestAnimationFrame` calls. It makes none of
// its own, except to release callbacks that it held, so the page's ids stay as they were.

import { guarded, hook, whileAwake } from "./hooks.js";
import { now, state } from "./state.js";

/** A loop that awaits something has no callback pending meanwhile, and is still a loop. */
const LOOP_PATIENCE_MS = 500;
/** One callback alone is not yet a loop. */
const FIRST_TICK_PATIENCE_MS = 50;
/** A hidden page's callback stays pending for good. */
const PENDING_PATIENCE_MS = 2000;

export const animation = {
  /** When the first callback of the latest animation frame began, if the probe saw it. */
  tickStartMs: /** @type {number | undefined} */ (undefined),
  /** Whether a submit made now belongs to that animation frame. */
  underWay: () => {
    if (inCallback) return true;
    if (unseenCallback) lastCallbackEndMs = now();
    unseenCallback = false;
    const loopPatience = ticks > 1 ? LOOP_PATIENCE_MS : FIRST_TICK_PATIENCE_MS;
    const waiting = pendingIds.size > 0 && !state.held;
    return now() - lastCallbackEndMs < (waiting ? PENDING_PATIENCE_MS : loopPatience);
  },
  /** The loop's next callback was requested while the probe slept, and will run unseen. */
  rejoin() {
    unseenCallback = true;
    animation.tickStartMs = undefined;
  },
  /** Run the callbacks that were held, in the next animation frame. */
  release: () => {},
};

/** @type {Set<number>} */
const pendingIds = new Set();
let ticks = 0;
let inCallback = false;
let unseenCallback = false;
let lastCallbackEndMs = -Infinity;

/** @param {() => void} endFrames Called before the first callback of each animation frame. */
export function watchAnimation(endFrames) {
  const request = globalThis.requestAnimationFrame?.bind(globalThis);
  /** @type {Map<number, FrameRequestCallback>} */
  const heldCallbacks = new Map();
  let tickTime = NaN;

  /** @type {(id: number, draw: FrameRequestCallback, self: unknown, time: number) => void} */
  const run = (id, draw, self, time) => {
    if (time !== tickTime) {
      tickTime = time;
      ticks++;
      unseenCallback = false;
      guarded(endFrames);
      animation.tickStartMs = now();
    }
    if (state.held) {
      heldCallbacks.set(id, draw);
      lastCallbackEndMs = -Infinity;
      return;
    }
    pendingIds.delete(id);
    inCallback = true;
    try {
      draw.call(self, time);
    } finally {
      inCallback = false;
      lastCallbackEndMs = now();
    }
  };

  whileAwake.add(
    globalThis,
    "requestAnimationFrame",
    (original) =>
      function (...args) {
        const draw = args[0];
        if (typeof draw !== "function") return original.apply(this, args);
        /** @type {number} */
        const id = original.call(
          this,
          /** @this {unknown} */ function (/** @type {number} */ time) {
            run(id, draw, this, time);
          },
        );
        pendingIds.add(id);
        return id;
      },
  );

  hook(
    globalThis,
    "cancelAnimationFrame",
    (original) =>
      function (...args) {
        original.apply(this, args);
        pendingIds.delete(args[0]);
        heldCallbacks.delete(args[0]);
      },
  );

  animation.release = () => {
    for (const [id, draw] of heldCallbacks) {
      request((time) => heldCallbacks.delete(id) && run(id, draw, undefined, time));
    }
  };
}
