// One replay of one device: waits for a whole frame, freezes it, and lets it go again.

import { later, now } from "../core/state.js";
import { encodeBlock } from "../timing/block.js";
import { listeners } from "./commands.js";
import { Executor } from "./executor.js";
import { Handles } from "./handles.js";
import { isDispatch, Take } from "./take.js";

/** @import { Frame } from "../timing/frame.js" */
/** @import { Stream } from "../timing/stream.js" */
/** @import { Step } from "./commands.js" */
/** @import { Rules } from "./keeper.js" */

/**
 * @typedef {object} Habits
 * @property {boolean} waits Whether the page waits for the GPU.
 * @property {boolean} betweenRuns Whether it has submitted nothing since it last did.
 * @property {number} lastSubmitMs
 */

/**
 * @typedef {object} Wanted As in `replay/executor.py`.
 * @property {string | null} [run]
 * @property {number | null} [dispatches]
 * @property {number} [firstFrame] The frames before this one are let by.
 */

/** The first tries may meet encoders that the page made before the request came. */
const MOST_SPOILED_TAKES = 8;
const LONGEST_WAIT_FOR_A_SHAPE_MS = 2000;
const FEWEST_LET_BY = 3;
const LONGEST_PAUSE_IN_A_RUN_MS = 1000;

export class Replay {
  /** @type {Take | undefined} None until a frame begins. */
  take = undefined;
  /** @type {Executor | undefined} Set once the frame is frozen. */
  executor = undefined;
  spoiledTakes = 0;
  submits = 0;
  letBy = 0;
  beganMs = now();
  /** When the last submit before the take was made. */
  missedMs = 0;
  over = false;

  /**
   * @param {Stream} stream
   * @param {Rules} rules
   * @param {Habits} habits
   * @param {() => void} hold Keeps the page's next frame back.
   * @param {Wanted} wanted
   */
  constructor(stream, rules, habits, hold, { firstFrame, run = null, dispatches = null }) {
    this.wanted = { firstFrame, run, dispatches };
    this.stream = stream;
    this.rules = rules;
    this.habits = habits;
    this.hold = hold;
    /** @type {(answer: object) => void} */
    this.answer = () => {};
    /** @type {Promise<object>} The frame, or why there is none. */
    this.frozen = new Promise((resolve) => (this.answer = resolve));
    listeners.count++;
    stream.onFrameEnd = (frame) => frame.animation && run === null && this.atBoundary();
    const between = habits.betweenRuns || !habits.waits || run !== null;
    if (!stream.frame && between) this.atBoundary();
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

  /**
   * With no animation, a frame is the work from one wait for the GPU to the next.
   * @param {boolean} [stopped] Whether the page is known to have stopped for it.
   */
  onWait(stopped = false) {
    const { take, wanted } = this;
    if (wanted.run !== null) return;
    // Runtimes also ask in mid-run, to learn when a buffer is free again.
    if (!stopped && take && !take.spoiled && take.dispatches < (wanted.dispatches ?? 0)) return;
    const animated = this.stream.frame?.animation;
    if (!animated && !(take && !take.passes && !take.spoiled)) this.atBoundary();
  }

  /** With no waits either, it is the work of one task. A page's last run may have no wait. */
  endOnceQuiet() {
    const submits = ++this.submits;
    later(this.habits.waits ? LONGEST_PAUSE_IN_A_RUN_MS : 0, () => {
      if (submits === this.submits) this.onWait(true);
    });
  }

  /**
   * A page tells where a named run began only at its end, so a take reaches from one to the next.
   * @param {PerformanceMeasure} entry
   */
  onMeasure({ name, startTime, duration }) {
    if (name !== this.wanted.run || this.executor) return;
    const { take, stream } = this;
    // An animation's frame has to end with the run, for its passes to have names.
    if (stream.frame) stream.endFrame();
    /** @type {(step: {timeMs: number}) => boolean} */
    const within = ({ timeMs }) => timeMs >= startTime && timeMs - startTime <= duration + 1e-6;
    const whole = this.missedMs <= startTime;
    if (take?.spoiled || (whole && take?.steps.some((step) => step.descriptor && within(step)))) {
      return this.atBoundary(take.steps.flatMap((step, at) => (within(step) ? [] : [at])));
    }
    take?.free();
    this.take = undefined;
    this.atBoundary();
  }

  /** @type {(take: Take, outside: number[]) => boolean} Whether to wait for another. */
  isUnlike(take, outside) {
    const { dispatches, firstFrame } = this.wanted;
    if (!dispatches || firstFrame !== undefined || !take.passes || take.spoiled) return false;
    const others = outside.flatMap((place) => take.steps[place].calls).filter(isDispatch);
    if (take.dispatches - others.length === dispatches) return false;
    return this.letBy++ < FEWEST_LET_BY || now() - this.beganMs < LONGEST_WAIT_FOR_A_SHAPE_MS;
  }

  /** @param {number[]} outside The places of the steps that are no part of a named run. */
  atBoundary(outside = []) {
    const { take, stream } = this;
    if (this.executor || this.over) return;
    if (take && (stream.framesSeen <= (this.wanted.firstFrame ?? 0) || this.isUnlike(take, outside))) {
      take.free();
    } else if (take) {
      const frames = [...take.frames];
      const rows = frames.flatMap((frame) => (frame.timed ? frame.passes : []));
      const named = rows.filter((row) => !row.copies).length;
      if (named !== take.passes) take.spoiled ||= "not all of its passes were timed";
      if (take.passes && !take.spoiled) return void this.freeze(take, frames, outside);
      if (take.excessBytes || (take.spoiled && ++this.spoiledTakes >= MOST_SPOILED_TAKES)) {
        return this.refuse(take);
      }
      take.free();
    }
    this.take = new Take(stream.timer.device, this.rules);
    this.missedMs = this.habits.lastSubmitMs;
  }

  /** @type {(take: Take, frames: Frame[], outside: number[]) => Promise<void>} */
  async freeze(take, frames, outside) {
    const handles = new Handles(take);
    let frame = {};
    take.finish();
    take.quietly(() => (frame = handles.frame()));
    this.executor = new Executor(handles);
    this.hold();
    // Nothing is put back until the copies are known to exist.
    take.spoiled ||= (await Promise.all(take.outcomes)).find(Boolean) ?? "";
    if (take.spoiled) this.refuse(take);
    else this.answer({ frame, outside, block: encodeBlock(frames, this.stream.namer) });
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
