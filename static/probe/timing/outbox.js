// What a stream tells the host, and when.
//
// A worker or a process can end with no warning, and takes along whatever it has not sent. So the
// host hears of each frame as it is submitted, and counts as lost those that never follow.

import { later, now, state } from "../core/state.js";
import { encodeBlock, splitAtJumps } from "./block.js";

/** @import { Label } from "../naming/labels.js" */
/** @import { Clues, Namer } from "../naming/names.js" */
/** @import { UsageLog } from "../usage/log.js" */
/** @import { Frame } from "./frame.js" */

/** @typedef {(kind: string, body: object) => void} Post */

/** Submits that come closer together than this share a notice, at the end of their task. */
const NOTICE_EVERY_MS = 2;
const MOST_PASSES_IN_A_MESSAGE = 20000;

/**
 * A terminated worker ends its task, microtasks and all, and runs no other. A window's loop may
 * await something after each submit, and is spared a notice for each.
 * @type {(work: () => void) => void}
 */
const soon =
  typeof window === "undefined"
    ? (work) => void Promise.resolve().then(work).catch(state.fail)
    : (work) => later(0, work);

export class Outbox {
  /** @type {Frame[]} Read or lost, and not yet sent. */
  finished = [];
  /** @type {[number, number][]} The number and start of each frame that is yet to be announced. */
  unannounced = [];
  /** @type {object[]} */
  marks = [];

  /**
   * @param {string} stream
   * @param {Post} post
   * @param {Namer} namer
   * @param {UsageLog} usage
   */
  constructor(stream, post, namer, usage) {
    this.usage = usage;
    this.stream = stream;
    this.post = post;
    this.namer = namer;
    HOSTED: {
      /** @type {{start_ms: number[], encode_ms: number[]}} */
      this.cpuFrames = { start_ms: [], encode_ms: [] };
      this.lastNoticeMs = -Infinity;
    }
  }

  /** @param {Frame} frame Its first submit has just returned. */
  announce(frame) {
    const waiting = this.unannounced.push([frame.number, frame.startMs]);
    HOSTED: {
      if (state.ending || frame.endMs - this.lastNoticeMs >= NOTICE_EVERY_MS) this.sendNotice();
      else if (waiting === 1) soon(() => this.sendNotice());
    }
  }

  sendNotice() {
    const frames = this.unannounced;
    if (!frames.length && !this.usage.events.length) return;
    this.post("Submitted", { stream: this.stream, frames, usage: this.usage.take() });
    this.unannounced = [];
    HOSTED: if (frames.length) this.lastNoticeMs = now();
  }

  sendMarks() {
    if (this.marks.length) this.post("Marks", { stream: this.stream, marks: this.marks.splice(0) });
  }

  /** @param {number} timeMs Frames wait until their names have settled, which Infinity ends. */
  send(timeMs) {
    this.sendNotice();
    HOSTED: if (this.cpuFrames.start_ms.length) {
      this.post("CpuFrames", { stream: this.stream, ...this.cpuFrames });
      this.cpuFrames = { start_ms: [], encode_ms: [] };
    }
    this.sendSettled(timeMs);
    this.sendMarks();
  }

  /** @param {number} timeMs */
  sendSettled(timeMs) {
    /** @type {(label: Label | undefined) => boolean} */
    const settled = (label) => !label || label.settled(timeMs);
    /** @type {(clues: Clues) => boolean} */
    const named = (clues) =>
      settled(clues.name) && settled(clues.detail) && clues.regions.every(settled);
    this.finished.sort((a, b) => a.number - b.number);
    // Most frames share their clues with the one before.
    const end = this.finished.findIndex(
      ({ clues }, at, all) => !(at && clues === all[at - 1].clues) && !clues.every(named),
    );
    this.sendFrames("Frames", this.finished.splice(0, end < 0 ? Infinity : end));
  }

  /** Get every finished frame to the host now: as a draft, if its names may yet change. */
  secure() {
    this.sendSettled(now());
    HOSTED: {
      const drafts = this.finished.filter((frame) => !frame.drafted);
      for (const frame of drafts) frame.drafted = true;
      this.sendFrames("DraftFrames", drafts);
    }
  }

  /** @type {(kind: "Frames" | "DraftFrames", frames: Frame[]) => void} */
  sendFrames(kind, frames) {
    if (frames.length) this.sendNotice();
    for (let first = 0, end = 0; first < frames.length; first = end) {
      for (let passes = 0; end < frames.length && passes < MOST_PASSES_IN_A_MESSAGE; end++) {
        passes += frames[end].passes.length + 1;
      }
      for (const block of splitAtJumps(frames.slice(first, end))) {
        this.post(kind, { stream: this.stream, frames: encodeBlock(block, this.namer) });
      }
    }
  }
}
