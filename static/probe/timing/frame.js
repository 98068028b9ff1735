// What a device submits from one animation frame to the next, or else in one submit.

/** @import { Animation } from "../core/animation.js" */
/** @import { CpuEvent } from "./cpu-lane.js" */
/** @import { Clues } from "../naming/names.js" */
/** @import { Readback } from "./readback.js" */
/** @import { Pass } from "./passes.js" */

export class Frame {
  /** @type {Pass[]} In the order of their submits. */
  passes = [];
  /** @type {Clues[]} */
  clues = [];
  /** @type {CpuEvent[]} */
  events = [];
  /** When its last submit returned. */
  endMs = 0;
  /** Its animation's `ThreadTime` at that moment. */
  idleMs = 0;
  waitMs = 0;
  laterWorkMs = 0;
  /** How long the page went on working for it after that. */
  afterMs = 0;
  /** The probe's own readbacks in the callback since the last submit, which are no part of that. */
  ownMs = 0;
  /** How long the page had been waiting for its animation frame. */
  overdueMs = 0;
  /** Its calls were written down for a replay, which slowed them. */
  recorded = false;
  /** @type {number | null} */
  readMs = null;
  /** Why it has no time, as a `LostReason`. */
  lost = "";
  revision = 0;
  /** False unless timing was on for all of it, from the making of its first encoder. */
  timed = false;
  /** @type {Readback | undefined} The one that brings its last timed pass. */
  readback;
  /** Whether the host has it as it stands, to use if nothing better comes. */
  drafted = false;
  awaited = false;
  /** The thread had not been idle since the submit or the wait before. */
  unbroken = false;

  /**
   * @param {number} number
   * @param {Animation | undefined} animation It lasts until that ticks, or else for one submit.
   * @param {number} startMs
   * @param {number} submitMs
   */
  constructor(number, animation, startMs, submitMs) {
    this.number = number;
    this.animation = animation;
    this.startMs = startMs;
    this.submitMs = submitMs;
  }
}
