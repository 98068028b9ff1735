// Frees a page from the display's pace, for a comparison. Between the display's own animation
// frames it gets more, as fast as its GPU work ends. That keeps the GPU at speed, and gives a
// rounded clock the samples that it needs.

import { animation } from "./animation.js";
import { native } from "./native.js";
import { later, now, state } from "./state.js";

/** The news that a frame has ended takes a while, and the GPU must not run dry meanwhile. */
const FRAMES_IN_FLIGHT = 3;
/** Keeps two frames apart on a coarse clock, which no page expects to stand still. */
const LEAST_STEP_MS = 0.001;

const cancel = globalThis.cancelAnimationFrame?.bind(globalThis);
const report = globalThis.reportError?.bind(globalThis);

export class FreePace {
  /** @type {Map<number, (time: number) => void>} The callbacks asked for since the last frame. */
  asked = new Map();
  /** @type {Promise<unknown>[]} */
  inFlight = [];
  due = false;
  /** The latest frame's time: as the browser or `now` gave it, and as the page got it. */
  given = NaN;
  shown = 0;

  /** @param {() => GPUQueue[]} queues */
  constructor(queues) {
    this.queues = queues;
  }

  /**
   * The display dates a frame from when it was due, which may be before the last early one.
   * @param {number} time
   */
  timeOf(time) {
    if (time !== this.given) this.shown = Math.max(time, this.shown + LEAST_STEP_MS);
    this.given = time;
    return this.shown;
  }

  /** @type {(id: number, run: (time: number) => void) => void} */
  note(id, run) {
    this.asked.set(id, run);
    if (this.due) return;
    this.due = true;
    later(0, () => this.advance());
  }

  async advance() {
    this.inFlight.push(Promise.allSettled(this.queues().map((q) => native.onSubmittedWorkDone(q))));
    if (this.inFlight.length >= FRAMES_IN_FLIGHT) await this.inFlight.shift();
    const asked = [...this.asked];
    this.asked.clear();
    this.due = false;
    // A loop that does not draw would only spin.
    if (!animation.drives()) return;
    const time = Math.max(now(), this.shown + LEAST_STEP_MS);
    for (const [id, run] of asked) {
      if (state.held || state.frozen || !animation.pending.has(id) || animation.held.has(id)) continue;
      cancel(id);
      try {
        run(time);
      } catch (error) {
        report(error);
      }
    }
    // On a coarse clock, the display's next frame may be dated just as this one was.
    this.given = NaN;
  }
}
