// One device's frames: where each begins and ends, and the batches in which they leave.

import { animation } from "../core/animation.js";
import { encodeBlock, splitAtJumps } from "./block.js";
import { CpuLane } from "./cpu-lane.js";
import { Namer } from "../naming/names.js";
import { lastCanvas } from "../naming/objects.js";
import { encodings } from "./passes.js";
import { later, now, state } from "../core/state.js";
import { Timer } from "./timer.js";

/** @import { CpuEvent } from "./cpu-lane.js" */
/** @import { Clues } from "../naming/names.js" */
/** @import { Encoding, Pass } from "./passes.js" */

/** @typedef {(kind: string, body: object) => void} Post */

const BATCH_MS = 250;
/** While timing is off there is little to send, and sending is much of what the probe costs. */
const IDLE_BATCH_MS = 1000;
/** A readback costs the page more than all the rest, so frames of an animation share one. */
const READ_EVERY_MS = 200;
const MOST_PASSES_IN_A_MESSAGE = 20000;
const SPENT_KEPT = 32;

/** @type {Set<Stream>} Those that have made an encoder or a submit since their last frame ended. */
export const busyStreams = new Set();

export class Frame {
  /** @type {Pass[]} In the order of their submits. */
  passes = [];
  /** @type {Clues[]} */
  clues = [];
  /** @type {CpuEvent[]} */
  events = [];
  /** When its last submit returned. */
  endMs = 0;
  /** @type {number | null} */
  readMs = null;
  /** Why it has no time, as a `LostReason`. */
  lost = "";
  revision = 0;
  /** False unless timing was on for all of it, from the making of its first encoder. */
  timed = false;

  /**
   * @param {number} number
   * @param {boolean} animated Whether it lasts until the next animation frame, or for one submit.
   * @param {number} startMs
   * @param {number} submitMs
   */
  constructor(number, animated, startMs, submitMs) {
    this.number = number;
    this.animated = animated;
    this.startMs = startMs;
    this.submitMs = submitMs;
  }
}

export class Stream {
  /** @type {Frame | undefined} */
  frame = undefined;
  framesSeen = 0;
  /** @type {number | undefined} When the first encoder since the last frame was made. */
  encodingSinceMs = undefined;
  /** @type {Encoding[]} The latest submitted, so that a second submit of one is known as empty. */
  spent = [];
  submitsSeen = 0;
  lane = new CpuLane();
  namer = new Namer();
  /** @type {Frame[]} Read or lost, and not yet sent. */
  finished = [];
  cpuFrames = { start_ms: /** @type {number[]} */ ([]), encode_ms: /** @type {number[]} */ ([]) };
  batchDue = false;
  size = { width: 0, height: 0, revision: 0 };

  /**
   * @param {string} id
   * @param {GPUDevice} device
   * @param {boolean} supported Whether the device has timestamp queries.
   * @param {Post} post
   * @param {() => void} onChange Called after a resize, and after each batch.
   */
  constructor(id, device, supported, post, onChange) {
    this.id = id;
    this.supported = supported;
    this.post = post;
    this.onChange = onChange;
    this.timer = new Timer(device, (frame) => {
      this.finished.push(frame);
      this.sendSoon();
    });
  }

  get timing() {
    return state.timing && this.timer.ring.queries !== undefined;
  }

  noteEncoder() {
    if (this.encodingSinceMs !== undefined) return;
    this.encodingSinceMs = now();
    busyStreams.add(this);
  }

  /**
   * @param {unknown} buffers What the page is about to submit.
   * @returns {unknown} What to submit in its place.
   */
  beforeSubmit(buffers) {
    const frame = this.frame?.animated && animation.underWay() ? this.frame : this.openFrame();
    if (!frame.timed || !Array.isArray(buffers)) return buffers;
    const contents = [];
    for (const buffer of buffers) {
      const known = encodings.get(buffer) ?? this.spent.find((one) => one.buffer === buffer);
      if (known?.epoch === state.epoch && known.timer === this.timer) contents.push(known);
    }
    if (contents.length === buffers.length) {
      for (const encoding of contents) {
        encodings.delete(encoding.buffer);
        this.spent[this.submitsSeen++ % SPENT_KEPT] = encoding;
      }
      return this.timer.admit(frame, buffers, contents);
    }
    // Passes encoded before timing came on are unknown, and part of a frame would mislead.
    if (buffers.every((buffer) => buffer instanceof GPUCommandBuffer)) {
      // Those passes may overwrite queries, too.
      this.timer.saveNow();
      frame.timed = false;
    }
    return buffers;
  }

  afterSubmit() {
    if (!this.frame) return;
    this.frame.endMs = now();
    if (!this.frame.animated) this.endFrame();
  }

  openFrame() {
    const encodingSinceMs = this.encodingSinceMs;
    this.endFrame();
    const submitMs = now();
    const animated = animation.underWay();
    const startMs = (animated ? animation.tickStartMs : undefined) ?? encodingSinceMs ?? submitMs;
    busyStreams.add(this);
    this.frame = new Frame(this.framesSeen, animated, startMs, submitMs);
    this.frame.timed = this.timing;
    this.sendSoon();
    return this.frame;
  }

  /** @param {boolean} [read] False if the frame is about to be given up. */
  endFrame(read = true) {
    const { frame } = this;
    this.frame = this.encodingSinceMs = undefined;
    busyStreams.delete(this);
    // A submit that threw is no submit.
    if (!frame?.endMs) return;
    this.framesSeen++;
    this.cpuFrames.start_ms.push(frame.startMs);
    this.cpuFrames.encode_ms.push(frame.endMs - frame.startMs);
    this.sendSoon();
    if (!frame.timed) return this.timer.read();
    this.noteSize();
    frame.revision = this.size.revision;
    frame.events = this.lane.take();
    frame.clues = this.namer.gather(frame);
    // Let go of the page's encoders while they are young, and cheap to collect.
    for (const pass of frame.passes) pass.encoder = pass.commandEncoder = undefined;
    this.timer.waiting.push(frame);
    const due = !frame.animated || now() - this.timer.waiting[0].startMs > READ_EVERY_MS;
    if (due && read) this.timer.read();
  }

  /** Deal with the frames that no further animation frame has come for. */
  catchUp() {
    if (this.frame && !animation.underWay()) this.endFrame();
    if (!this.frame) this.timer.read();
  }

  noteSize() {
    const { width = 0, height = 0 } = lastCanvas.texture ?? {};
    if (width === this.size.width && height === this.size.height) return;
    this.size = { width, height, revision: this.size.revision + (this.size.width ? 1 : 0) };
    this.onChange();
  }

  /**
   * Count every frame that has not come back as lost, and send what there is.
   * @param {string} reason
   */
  stop(reason) {
    if (this.frame?.timed) this.endFrame(false);
    this.timer.abandon(reason);
    this.lane.take();
    this.send(Infinity);
  }

  sendSoon() {
    if (this.batchDue) return;
    this.batchDue = true;
    later(state.timing || !this.framesSeen ? BATCH_MS : IDLE_BATCH_MS, () => {
      this.batchDue = false;
      const timeMs = now();
      this.catchUp();
      this.noteSize();
      this.send(timeMs);
      this.onChange();
      if (this.frame || this.finished.length) this.sendSoon();
    });
  }

  /** @param {number} timeMs Frames wait until their names have settled, which Infinity ends. */
  send(timeMs) {
    if (this.cpuFrames.start_ms.length) {
      this.post("CpuFrames", { stream: this.id, ...this.cpuFrames });
      this.cpuFrames = { start_ms: [], encode_ms: [] };
    }
    this.finished.sort((a, b) => a.number - b.number);
    for (let frames; (frames = this.takeBatch(timeMs)).length;) {
      for (const block of splitAtJumps(frames)) {
        this.post("Frames", { stream: this.id, frames: encodeBlock(block, this.namer) });
      }
    }
  }

  /** @param {number} timeMs */
  takeBatch(timeMs) {
    /** @type {(label: import("../naming/labels.js").Label | undefined) => boolean} */
    const settled = (label) => !label || label.settled(timeMs);
    let passes = 0;
    const end = this.finished.findIndex(({ clues }) => {
      if (passes >= MOST_PASSES_IN_A_MESSAGE) return true;
      passes += clues.length + 1;
      return !clues.every(
        ({ name, detail, regions }) => settled(name) && settled(detail) && regions.every(settled),
      );
    });
    return this.finished.splice(0, end < 0 ? Infinity : end);
  }
}
