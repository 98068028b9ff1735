// One replay of one device: waits for a whole frame, freezes it, and lets it go again.

import { later, now } from "../core/state.js";
import { encodeBlock } from "../timing/block.js";
import { CallLog } from "./calls/log.js";
import { listeners } from "./commands.js";
import { Executor } from "./executor.js";
import { Handles } from "./handles.js";
import { isDispatch, FrameRecording } from "./recording.js";

/** @import { Frame } from "../timing/frame.js" */
/** @import { Stream } from "../timing/stream.js" */
/** @import { Step } from "./commands.js" */
/** @import { Rules } from "./backup.js" */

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
 * @property {boolean} [calls]
 * @property {number} [firstFrame] The frames before this one are let by.
 */

/** The first tries may meet encoders that the page made before the request came. */
const MOST_SPOILED_RECORDINGS = 8;
const LONGEST_WAIT_FOR_A_SHAPE_MS = 2000;
const FEWEST_LET_BY = 3;
const LONGEST_PAUSE_IN_A_RUN_MS = 1000;

export class Replay {
  /** @type {FrameRecording | undefined} None until a frame begins. */
  recording = undefined;
  /** @type {Executor | undefined} Set once the frame is frozen. */
  executor = undefined;
  spoiledRecordings = 0;
  submits = 0;
  letBy = 0;
  beganMs = now();
  /** When the last submit before the recording was made. */
  missedMs = 0;
  over = false;

  /**
   * @param {Stream} stream
   * @param {Rules} rules
   * @param {Habits} habits
   * @param {() => void} hold Keeps the page's next frame back.
   * @param {Wanted} wanted
   */
  constructor(stream, rules, habits, hold, { firstFrame, run = null, dispatches = null, calls }) {
    this.wanted = { firstFrame, run, dispatches, calls };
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

  /** The log that the page's calls go to now, if any. */
  get log() {
    const log = this.executor ? undefined : this.recording?.calls;
    return log?.full ? undefined : log;
  }

  /**
   * Call before the page's work goes to its queue.
   * @param {Step[] | undefined} steps Undefined if it was encoded before the request came.
   * @param {Frame} [frame] The probe's, for a submit.
   * @returns {(() => void) | undefined} Call after it.
   */
  beforeWork(steps, frame) {
    const { recording, executor } = this;
    executor?.yieldTo(steps);
    recording?.failIfDoomed(steps ?? []);
    if (executor) return undefined;
    if (frame && !frame.animation) this.endOnceQuiet();
    if (!recording) return undefined;
    if (frame) recording.frames.add(frame);
    if (!steps) recording.spoiled ||= "it was encoded before it could be recorded";
    return recording.add(steps ?? []);
  }

  /**
   * With no animation, a frame is the work from one wait for the GPU to the next.
   * @param {boolean} [stopped] Whether the page is known to have stopped for it.
   */
  onWait(stopped = false) {
    const { recording, wanted } = this;
    if (wanted.run !== null) return;
    // Runtimes also ask in mid-run, to learn when a buffer is free again.
    const usable = recording && !recording.spoiled;
    if (!stopped && usable && recording.dispatches < (wanted.dispatches ?? 0)) return;
    const animated = this.stream.frame?.animation;
    if (!animated && !(recording && !recording.passes && !recording.spoiled)) this.atBoundary();
  }

  /** With no waits either, it is the work of one task. A page's last run may have no wait. */
  endOnceQuiet() {
    const submits = ++this.submits;
    later(this.habits.waits ? LONGEST_PAUSE_IN_A_RUN_MS : 0, () => {
      if (submits === this.submits) this.onWait(true);
    });
  }

  /**
   * A page tells where a named run began only at its end, so a recording reaches from one end to
   * the next.
   * @param {PerformanceMeasure} entry
   */
  onMeasure({ name, startTime, duration }) {
    if (name !== this.wanted.run || this.executor) return;
    const { recording, stream } = this;
    // An animation's frame has to end with the run, for its passes to have names.
    if (stream.frame) stream.endFrame();
    /** @type {(step: {timeMs: number}) => boolean} */
    const within = ({ timeMs }) => timeMs >= startTime && timeMs - startTime <= duration + 1e-6;
    const whole = this.missedMs <= startTime;
    if (
      recording?.spoiled ||
      (whole && recording?.steps.some((step) => step.descriptor && within(step)))
    ) {
      return this.atBoundary(recording.steps.flatMap((step, at) => (within(step) ? [] : [at])));
    }
    recording?.free();
    this.recording = undefined;
    this.atBoundary();
  }

  /** @type {(recording: FrameRecording, outside: number[]) => boolean} Whether to try again. */
  isUnlike(recording, outside) {
    const { dispatches, firstFrame } = this.wanted;
    if (!dispatches || firstFrame !== undefined || !recording.passes || recording.spoiled) {
      return false;
    }
    const others = outside.flatMap((place) => recording.steps[place].calls).filter(isDispatch);
    if (recording.dispatches - others.length === dispatches) return false;
    return this.letBy++ < FEWEST_LET_BY || now() - this.beganMs < LONGEST_WAIT_FOR_A_SHAPE_MS;
  }

  /** @param {number[]} outside The places of the steps that are no part of a named run. */
  atBoundary(outside = []) {
    const { recording, stream } = this;
    if (this.executor || this.over) return;
    const early = stream.framesSeen <= (this.wanted.firstFrame ?? 0);
    let earlier = recording?.calls?.earlier;
    if (recording && (early || this.isUnlike(recording, outside))) {
      recording.free();
    } else if (recording?.passes && !recording.spoiled && recording.calls?.needsAnother(recording)) {
      earlier = recording.calls.rows();
      recording.free();
    } else if (recording) {
      const frames = [...recording.frames];
      const rows = frames.flatMap((frame) => (frame.timed ? frame.passes : []));
      const named = rows.filter((row) => !row.copies).length;
      if (named !== recording.passes) recording.spoiled ||= "not all of its passes were timed";
      if (recording.passes && !recording.spoiled) {
        return void this.freeze(recording, frames, outside);
      }
      if (
        recording.excessBytes ||
        (recording.spoiled && ++this.spoiledRecordings >= MOST_SPOILED_RECORDINGS)
      ) {
        return this.refuse(recording);
      }
      recording.free();
    }
    this.recording = new FrameRecording(stream.timer.device, this.rules);
    if (this.wanted.calls) this.recording.calls = new CallLog(earlier);
    this.missedMs = this.habits.lastSubmitMs;
  }

  /** @type {(recording: FrameRecording, frames: Frame[], outside: number[]) => Promise<void>} */
  async freeze(recording, frames, outside) {
    const handles = new Handles(recording);
    let frame = {};
    recording.finish();
    recording.quietly(() => (frame = handles.frame()));
    const calls = recording.calls?.plain(recording);
    this.executor = new Executor(handles);
    this.hold();
    // Nothing is put back until the copies are known to exist.
    recording.spoiled ||= (await Promise.all(recording.outcomes)).find(Boolean) ?? "";
    if (recording.spoiled) this.refuse(recording);
    else this.answer({ frame, outside, calls, block: encodeBlock(frames, this.stream.namer) });
  }

  /** @param {FrameRecording} recording */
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
    this.recording?.free();
    this.recording = this.executor = undefined;
    this.answer({ error: "the replay was ended" });
  }
}
