// What a stream tells the host, and when.
//
// The host hears of submitted frames with each batch, and counts as lost those that never follow.
// A message for each frame would cost more than all the rest of the probe, so there is one only
// once the page has given warning of its end.

import { now, state } from "../core/state.js";
import { encodeBlock, splitAtJumps } from "./block.js";

/** @import { Label } from "../naming/labels.js" */
/** @import { Clues, Namer } from "../naming/names.js" */
/** @import { UsageLog } from "../usage/log.js" */
/** @import { Frame } from "./frame.js" */

/** @typedef {(kind: string, body: object) => void} Post */

/** After so long with no notice, a frame gets its own: the GPU may hold the thread up from then on. */
const QUIET_MS = 1000;
const MOST_PASSES_IN_A_MESSAGE = 20000;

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
    this.unannounced.push([frame.number, frame.startMs]);
    HOSTED: if (frame.endMs < state.endingUntilMs || frame.endMs - this.lastNoticeMs >= QUIET_MS) {
      this.sendNotice();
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
