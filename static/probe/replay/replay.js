// One replay of one device: waits for a whole frame, freezes it, and lets it go again.

import { later } from "../core/state.js";
import { encodeBlock } from "../timing/block.js";
import { listeners } from "./commands.js";
import { Executor } from "./executor.js";
import { Handles } from "./handles.js";
import { Take } from "./take.js";

/** @import { Frame } from "../timing/frame.js" */
/** @import { Stream } from "../timing/stream.js" */
/** @import { Step } from "./commands.js" */
/** @import { Rules } from "./keeper.js" */

/** The first tries may meet encoders that the page made before the request came. */
const MOST_SPOILED_TAKES = 8;
const LONGEST_PAUSE_IN_A_RUN_MS = 1000;

export class Replay {
  /** @type {Take | undefined} None until a frame begins. */
  take = undefined;
  /** @type {Executor | undefined} Set once the frame is frozen. */
  executor = undefined;
  spoiledTakes = 0;
  submits = 0;
  over = false;

  /**
   * @param {Stream} stream
   * @param {Rules} rules
   * @param {{waits: boolean, betweenRuns: boolean}} habits Whether the page waits for the GPU, and
   *   whether it has submitted nothing since it last did.
   * @param {() => void} hold Keeps the page's next frame back.
   * @param {number} [firstFrame] The frames before this one are let by.
   */
  constructor(stream, rules, habits, hold, firstFrame = 0) {
    this.firstFrame = firstFrame;
    this.stream = stream;
    this.rules = rules;
    this.habits = habits;
    this.hold = hold;
    /** @type {(answer: object) => void} */
    this.answer = () => {};
    /** @type {Promise<object>} The frame, or why there is none. */
    this.frozen = new Promise((resolve) => (this.answer = resolve));
    listeners.count++;
    stream.onFrameEnd = (frame) => frame.animation && this.atBoundary();
    if (!stream.frame && (habits.betweenRuns || !habits.waits)) this.atBoundary();
  }

  /**
   * Call before the page's work goes to its queue.
   * @param {Step[] | undefined} steps Undefined if it was encoded before the request came.
   * @param {Frame} [frame] The probe's, for a submit.
   * @returns {(() => void) | undefined} Call after it.
   */
  beforeWork(steps, frame) {
    const { take, executor } = this;
    executor?.yieldTo(steps);
    take?.failIfDoomed(steps ?? []);
    if (executor) return undefined;
    if (frame && !frame.animation) this.endOnceQuiet();
    if (!take) return undefined;
    if (frame) take.frames.add(frame);
    if (!steps) take.spoiled ||= "it was encoded before it could be recorded";
    return take.add(steps ?? []);
  }

  /** With no animation, a frame is the work from one wait for the GPU to the next. */
  onWait() {
    const animated = this.stream.frame?.animation;
    if (!animated && !(this.take && !this.take.passes && !this.take.spoiled)) this.atBoundary();
  }

  /** With no waits either, it is the work of one task. A page's last run may have no wait. */
  endOnceQuiet() {
    const submits = ++this.submits;
    later(this.habits.waits ? LONGEST_PAUSE_IN_A_RUN_MS : 0, () => {
      if (submits === this.submits) this.onWait();
    });
  }

  atBoundary() {
    const { take, stream } = this;
    if (this.executor || this.over) return;
    if (take && stream.framesSeen <= this.firstFrame) {
      take.free();
    } else if (take) {
      const frames = [...take.frames];
      const named = frames.reduce((sum, frame) => sum + (frame.timed ? frame.passes.length : 0), 0);
      if (named !== take.passes) take.spoiled ||= "not all of its passes were timed";
      if (take.passes && !take.spoiled) return void this.freeze(take, frames);
      if (take.excessBytes || (take.spoiled && ++this.spoiledTakes >= MOST_SPOILED_TAKES)) {
        return this.refuse(take);
      }
      take.free();
    }
    this.take = new Take(stream.timer.device, this.rules);
  }

  /** @type {(take: Take, frames: Frame[]) => Promise<void>} */
  async freeze(take, frames) {
    const handles = new Handles(take);
    let frame = {};
    take.finish();
    take.quietly(() => (frame = handles.frame()));
    this.executor = new Executor(handles);
    this.hold();
    // Nothing is put back until the copies are known to exist.
    take.spoiled ||= (await Promise.all(take.outcomes)).find(Boolean) ?? "";
    if (take.spoiled) this.refuse(take);
    else this.answer({ frame, block: encodeBlock(frames, this.stream.namer) });
  }

  /** @param {Take} take */
  refuse({ spoiled, excessBytes }) {
    this.answer(excessBytes ? { excess_bytes: excessBytes } : { error: spoiled });
    this.end();
  }

  end() {
    if (this.over) return;
    this.over = true;
    listeners.count--;
    this.stream.onFrameEnd = undefined;
    this.executor?.giveBack();
    this.take?.free();
    this.take = this.executor = undefined;
    this.answer({ error: "the replay was ended" });
  }
}
