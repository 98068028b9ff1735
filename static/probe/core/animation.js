// Learns where frames begin from the callbacks that the page itself asks for. It asks for none of
// its own, except to release callbacks that it held, so the page's ids stay as they were.

import * as bystanders from "./bystanders.js";
import { after, guarded, hook, hooked, whileAwake } from "./hooks.js";
import { now, state } from "./state.js";
import { noteInTask, task } from "./task.js";
import { ThreadTime } from "../timing/thread.js";

/** A loop that awaits something has no callback pending meanwhile, and is still a loop. */
const LOOP_PATIENCE_MS = 500;
/** One callback alone is not yet a loop. */
const FIRST_TICK_PATIENCE_MS = 50;
/** A hidden page's callback stays pending for good. */
const PENDING_PATIENCE_MS = 2000;
/** A loop that has left the GPU alone for this many ticks, such as a spinner's, drives nothing. */
const IDLE_TICKS = 10;

/** The animation frames of one document or worker. */
export class Animation {
  /** @type {number | undefined} When the latest one's first callback began, if the probe saw it. */
  tickStartMs;
  timeOrigin = performance.timeOrigin;
  tickTime = NaN;
  ticks = 0;
  /** The last tick that used the GPU, or after which a canvas was drawn to. */
  gpuTick = -Infinity;
  inCallback = false;
  unseenCallback = false;
  lastCallbackEndMs = -Infinity;
  thread = new ThreadTime();
  returnDue = false;
  /** How long the page had been waiting for the latest one, visible and not held. 0 if unknown. */
  overdueMs = 0;
  /** When the document was last hidden or shown. */
  shownMs = 0;
  /** Whether another window has asked this one for a callback. */
  lent = false;
  /** @type {Map<unknown, Function>} The callbacks that are yet to run, by key. */
  pending = new Map();
  /** How many of the page's waits for the GPU are under way. */
  waits = 0;
  /** @type {Map<unknown, () => void>} How to ask again for each callback that was held. */
  held = new Map();
  /** @type {Set<() => void>} Ends the frames of other windows that this one has driven. */
  borrowers = new Set();
  /** @type {import("./pace.js").FreePace | undefined} */
  freePace;

  /** Whether a submit made now belongs to the latest animation frame. */
  underWay() {
    if (this.inCallback || task.ticked) return true;
    HOSTED: {
      if (bystanders.isAwaiting(this)) return true;
      if (this.unseenCallback) this.lastCallbackEndMs = now();
      this.unseenCallback = false;
    }
    const loopPatience = this.ticks > 1 ? LOOP_PATIENCE_MS : FIRST_TICK_PATIENCE_MS;
    let waiting = this.pending.size > 0;
    HOSTED: waiting &&= !state.held && !state.frozen;
    return now() - this.lastCallbackEndMs < (waiting ? PENDING_PATIENCE_MS : loopPatience);
  }

  /** Call when the page uses the GPU. Returns whether this loop is what makes it do so. */
  drives() {
    if (this.inCallback || task.ticked) this.gpuTick = this.ticks;
    return this.ticks - this.gpuTick <= IDLE_TICKS;
  }

  /** @param {boolean} [afterGpuWait] Call when the page uses the GPU, or such a wait ends. */
  noteWork(afterGpuWait) {
    HOSTED: if (this.inCallback) bystanders.noteSubmitInCallback(this);
    if (this.inCallback) return;
    HOSTED: if (afterGpuWait) bystanders.noteWaitEnd();
    let blocked = !this.pending.size;
    HOSTED: blocked ||= bystanders.onlyBystandersGoOn(this);
    this.thread.resume(this.lastCallbackEndMs, blocked, afterGpuWait);
    if (!afterGpuWait) this.noteReturn();
  }

  /** Call before a call goes to the browser, which sends it on once the page's code has returned. */
  async noteReturn() {
    if (this.returnDue) return;
    this.returnDue = true;
    await undefined;
    this.returnDue = false;
    this.thread.returnedMs = now();
    this.lengthenCallback();
  }

  /** A loop that awaits its animation frame does its work after the callback has returned. */
  lengthenCallback() {
    if (task.ticked && !this.thread.taskStartMs) this.lastCallbackEndMs = now();
  }

  /** The loop's next callback was requested while the probe slept, and will run unseen. */
  rejoin() {
    HOSTED: {
      this.unseenCallback = true;
      this.tickStartMs = undefined;
      this.thread = new ThreadTime();
    }
  }

  /** Run the callbacks that were held, in the next animation frame. */
  release() {
    HOSTED: for (const askAgain of this.held.values()) askAgain();
  }

  /**
   * @param {number} time What a callback is given, the same for all of one animation frame.
   * @param {number} askedMs When the page asked for that callback.
   */
  tick(time, askedMs) {
    if (time === this.tickTime) return;
    this.tickTime = time;
    this.ticks++;
    HOSTED: this.unseenCallback = false;
    guarded(endFrames);
    for (const endTheirs of this.borrowers) endTheirs();
    if (this.borrowers.size) this.borrowers.clear();
    this.tickStartMs = now();
    const sinceMs = Math.max(askedMs, this.lastCallbackEndMs, this.shownMs);
    this.overdueMs = Math.max(0, this.tickStartMs - sinceMs);
    this.thread.beginFrame();
  }
}

export const animation = new Animation();
/** Those of the windows that can call each other, this one among them. */
let family = new Set([animation]);
let endFrames = () => {};
const endBorrowedFrames = () => guarded(endFrames);

/**
 * The loop that a frame which begins now belongs to. Another window's counts only if it drives this
 * one: an animated page may well hold an iframe that computes at its own pace.
 * @returns {Animation | undefined}
 */
export function drivingAnimation() {
  if (animation.underWay() && animation.drives()) return animation;
  for (const other of family) {
    if (!(other.inCallback || (other.lent && other.underWay()))) continue;
    other.borrowers.add(endBorrowedFrames);
    return other;
  }
  return undefined;
}

/**
 * @param {symbol} inlet The key of each window's probe, which holds its family.
 * @param {string} [version] Of a script. Another version has other short names for the same fields.
 * @returns {Set<Animation>} For this probe to hold.
 */
export function joinFamily(inlet, version) {
  const scope = /** @type {any} */ (globalThis);
  for (const relative of [scope.opener, scope.top, scope.parent]) {
    try {
      const probe = relative?.[inlet];
      if (probe?.version === version) family = probe?.family ?? family;
    } catch {
      // It is of another origin, so neither can use the other's animation frames.
    }
  }
  addEventListener("pagehide", () => {
    family.delete(animation);
    animation.lastCallbackEndMs = -Infinity;
  });
  addEventListener("pageshow", () => family.add(animation));
  addEventListener("visibilitychange", () => (animation.shownMs = now()), true);
  return family.add(animation);
}

/** @type {WeakMap<object, number>} Each video and each WebXR session counts its own ids. */
const numbers = new WeakMap();
let numbersGiven = 0;

/** @param {object} source */
function numberOf(source) {
  if (!numbers.has(source)) numbers.set(source, ++numbersGiven);
  return numbers.get(source);
}

/**
 * @param {any} owner
 * @param {string} name What follows "request" and "cancel" in the names of its methods.
 * @param {typeof whileAwake.add} [install]
 */
function watchCallbacks(owner, name, install = whileAwake.add.bind(whileAwake)) {
  const { pending, held } = animation;
  const isDisplays = owner === globalThis;
  // A video pauses, and a worker or an iframe may be out of sight, with no word to the probe.
  const comesUnlessHidden = isDisplays && owner.top === owner;
  /** @type {(self: any, id: number) => unknown} */
  const keyOf = (self, id) => (isDisplays ? id : `${numberOf(self)} ${id}`);
  install(
    owner,
    `request${name}`,
    (original) =>
      function (...args) {
        const draw = args[0];
        if (typeof draw !== "function") return original.apply(this, args);
        animation.lent ||= !(draw instanceof Function);
        const asked = this;
        /** @type {Animation["freePace"]} */
        let pace;
        HOSTED: if (isDisplays) pace = animation.freePace;
        let askedMs = comesUnlessHidden ? now() : Infinity;
        animation.lengthenCallback();
        /** @type {(this: unknown, ...given: any[]) => void} */
        function run(...given) {
          // A polyfill's session runs its callbacks inside one of the window's.
          if (animation.inCallback) {
            pending.delete(key);
            return draw.apply(this, given);
          }
          HOSTED: if (pace) given[0] = pace.timeOf(given[0]);
          HOSTED: if (animation.waits && bystanders.isAwaiting(animation)) {
            pending.delete(key);
            return draw.apply(this, given);
          }
          animation.tick(given[0], askedMs);
          HOSTED: if (state.held || state.frozen) {
            held.set(key, () => original.call(asked, runIfHeld));
            animation.lastCallbackEndMs = -Infinity;
            askedMs = Infinity;
            return;
          }
          pending.delete(key);
          // This costs a task, which a loop that is known to draw inside its callback is spared.
          const mayBeIdle = animation.ticks - animation.gpuTick > IDLE_TICKS / 2;
          if (!state.asleep && (animation.thread.ticksToWatch-- > 0 || mayBeIdle)) noteInTask("ticked");
          animation.inCallback = true;
          try {
            draw.apply(this, given);
          } finally {
            HOSTED: bystanders.noteCallbackEnd(draw);
            animation.inCallback = false;
            animation.thread.returnedMs = animation.lastCallbackEndMs = now();
          }
        }
        /** @param {any[]} given */
        const runIfHeld = (...given) => held.delete(key) && run(...given);
        const id = original.call(this, run);
        const key = keyOf(this, id);
        pending.set(key, draw);
        HOSTED: pace?.note(id, run);
        return id;
      },
  );
  const forget = after((self, [id]) => {
    pending.delete(keyOf(self, id));
    HOSTED: held.delete(keyOf(self, id));
  });
  hook(owner, `cancel${name}`, forget);
}

/** @param {() => void} onTick Called before the first callback of each animation frame. */
export function watchAnimation(onTick) {
  endFrames = onTick;
  watchCallbacks(globalThis, "AnimationFrame");
  const video = globalThis.HTMLVideoElement;
  if (video) watchCallbacks(video.prototype, "VideoFrameCallback");
  watchXrSessions();
}

/** May be called again, since a polyfill or an emulator brings its own `XRSession`, and later. */
export function watchXrSessions() {
  const prototype = /** @type {any} */ (globalThis).XRSession?.prototype;
  const request = prototype?.requestAnimationFrame;
  if (typeof request !== "function" || hooked.originals.has(request)) return;
  if (!Object.isFrozen(prototype)) watchCallbacks(prototype, "AnimationFrame", hook);
}
