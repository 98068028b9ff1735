// The GPU side of timing one device: queries go in, and each frame's timestamps come back.

import { BufferPool } from "./buffers.js";
import { native, scoped } from "../core/native.js";
import { rewordErrors } from "../core/rewording.js";
import { QueryRing, STAMP_BYTES, Unsaved } from "./queries.js";
import { Readback, takeStamps } from "./readback.js";
import { state } from "../core/state.js";

/** @import { Encoding, Pass } from "./passes.js" */
/** @import { Saved } from "./queries.js" */
/** @import { Frame } from "./frame.js" */

/** With this many readbacks under way, a wait of the page's shares the next one that can start. */
const MOST_READ_AHEAD = 256;
const SAVING = { label: "gpulens" };
/** How an error lists a buffer that the probe has put between two of the page's. */
const SAVING_IN_A_LIST = /\[[^[\]]*"gpulens"\], /g;

export class Timer {
  /**
   * @param {GPUDevice} device
   * @param {(frame: Frame) => void} deliver Takes each frame once, read or lost.
   */
  constructor(device, deliver) {
    this.device = device;
    this.queue = device.queue;
    this.deliver = deliver;
    this.ring = new QueryRing(device);
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    this.resolveBuffers = new BufferPool(device, QUERY_RESOLVE | COPY_SRC);
    // A resolve in mid-frame can fail along with the page's work, and must then read as
    // unwritten. So these buffers are cleared after each use.
    this.earlyBuffers = new BufferPool(device, QUERY_RESOLVE | COPY_SRC | COPY_DST);
    this.readBuffers = new BufferPool(device, MAP_READ | COPY_DST);
    /** Passes submitted since the last readback. */
    this.unsaved = new Unsaved();
    /** The readback that has yet to start. */
    this.next = new Readback();
    /** @type {Set<Readback>} */
    this.reading = new Set();
    /** @type {Readback | undefined} The last to start. */
    this.latest = undefined;
    /** Whether `next` should start as soon as another has come back. */
    this.readDue = false;
    /** Counts abandoned frames too, until the browser lets go of their buffers. */
    this.mapsPending = 0;
  }

  /**
   * Add the passes of one submit to the frame.
   * @param {Frame} frame
   * @param {GPUCommandBuffer[]} buffers
   * @param {Encoding[]} encodings What each buffer holds.
   * @returns {GPUCommandBuffer[]} What to submit: the same, unless the buffers overwrite each
   *   other's queries, in which case resolves go between them.
   */
  admit(frame, buffers, encodings) {
    for (const { written } of encodings) if (this.unsaved.threatenedBy(written)) this.saveNow();
    let submitted = buffers;
    for (let index = 0; index < encodings.length; index++) {
      const encoding = encodings[index];
      if (index && this.unsaved.threatenedBy(encoding.written)) {
        if (submitted === buffers) submitted = Array.from(buffers);
        const at = index + submitted.length - buffers.length;
        rewordErrors(SAVING_IN_A_LIST, "");
        scoped(this.device, "validation", () => submitted.splice(at, 0, this.encodeSave()));
      }
      for (const pass of encoding.passes) {
        if (frame.passes.length >= state.limits.passes) pass.untimed = "over_capacity";
        else if (pass.queries?.destroyed) pass.untimed = "unwritten";
        frame.passes.push(pass);
        if (pass.untimed) continue;
        if (!pass.saved) this.unsaved.add(pass);
        pass.unreadIn = frame;
        (frame.readback = this.next).passes.push(pass);
      }
      // WebGPU refuses a second submit of the same buffer.
      encoding.passes = [];
    }
    return submitted;
  }

  /** Save what has been submitted, in a submit that cannot take the page's work down with it. */
  saveNow() {
    if (!this.unsaved.passes.length) return;
    scoped(this.device, "validation", () => native.submit(this.queue, [this.encodeSave()]));
  }

  /** @returns {GPUCommandBuffer} */
  encodeSave() {
    const encoder = native.createCommandEncoder(this.device, SAVING);
    this.unsaved.save(encoder, this.earlyBuffers);
    return native.finish(encoder);
  }

  /** @param {Frame} frame It has ended. It is delivered once its last pass has come back. */
  finish(frame) {
    // One with nothing to read keeps its place among the others.
    const readback = frame.readback ?? (this.next.frames.length ? this.next : undefined);
    if (readback && !readback.done) return void readback.frames.push(frame);
    if (readback?.failure && frame.readMs === null) frame.lost = readback.failure;
    this.deliver(frame);
  }

  /** @param {number} most Read now if fewer readbacks are under way, or else after the next. */
  readUnlessBusy(most) {
    if (this.mapsPending < most) this.read();
    else this.readDue = true;
  }

  /** @returns {Readback | undefined} After it, all that has been submitted so far is back. */
  readAhead() {
    this.readUnlessBusy(MOST_READ_AHEAD);
    return this.next.passes.length ? this.next : this.latest;
  }

  /** Start to read back what has been submitted. */
  read() {
    const readback = this.next;
    const { passes } = readback;
    if (!passes.length) return;
    this.next = new Readback();
    this.readDue = false;
    if (this.mapsPending >= state.limits.readbacks) {
      this.unsaved = new Unsaved();
      return this.settle(readback, "readback_busy");
    }
    this.reading.add((this.latest = readback));
    const checked = scoped(this.device, "validation", () => {
      const buffer = this.copyOut(passes);
      const mapping = native.mapAsync(buffer, GPUMapMode.READ);
      this.mapsPending++;
      Promise.allSettled([mapping])
        .then(async ([{ status }]) => {
          this.collect(readback, buffer, await checked, status === "fulfilled");
        })
        .catch(state.fail);
    });
    this.ring.reserve(passes.length);
  }

  /**
   * @param {Pass[]} timed
   * @returns {GPUBuffer} A mappable buffer that will hold the timestamps of these passes.
   */
  copyOut(timed) {
    const encoder = native.createCommandEncoder(this.device);
    const last = this.unsaved.save(encoder, this.resolveBuffers);
    const parts = new Set(timed.map((pass) => /** @type {Saved} */ (pass.saved)));
    let bytes = 0;
    for (const part of parts) {
      part.readAt = bytes / STAMP_BYTES;
      bytes += part.bytes;
    }
    const buffer = this.readBuffers.take(bytes);
    for (const part of parts) {
      const offset = part.readAt * STAMP_BYTES;
      native.copyBufferToBuffer(encoder, part.buffer, 0, buffer, offset, part.bytes);
      if (part !== last) native.clearBuffer(encoder, part.buffer);
      (part === last ? this.resolveBuffers : this.earlyBuffers).give(part.buffer);
    }
    native.submit(this.queue, [native.finish(encoder)]);
    return buffer;
  }

  /**
   * @param {Readback} readback
   * @param {GPUBuffer} buffer
   * @param {GPUError | null} error
   * @param {boolean} isMapped
   */
  collect(readback, buffer, error, isMapped) {
    const { passes } = readback;
    this.mapsPending--;
    // One that was given up may have been unmapped since, by the page's `device.destroy()`.
    if (isMapped && !error && !readback.done) {
      takeStamps(passes, new BigUint64Array(native.getMappedRange(buffer)));
    }
    if (isMapped) {
      native.unmap(buffer);
      this.readBuffers.give(buffer);
    }
    if (!readback.done) this.settle(readback, error || !isMapped ? "readback_failed" : "");
    if (this.readDue) this.read();
    // With the page's queries in it, the error may be the page's own, such as an invalid set.
    if (error && passes.length && passes.every((pass) => pass.queries?.lastRead)) {
      throw new Error(error.message);
    }
  }

  /** @type {(readback: Readback, failure: string) => void} */
  settle(readback, failure) {
    const { passes, frames, listeners } = readback;
    Object.assign(readback, { done: true, failure, passes: [], frames: [], listeners: [] });
    this.reading.delete(readback);
    if (failure) for (const pass of passes) pass.untimed = failure;
    for (const frame of frames) {
      if (frame.readMs === null) frame.lost ||= failure;
      this.deliver(frame);
    }
    for (const listener of listeners) listener();
  }

  /**
   * Give up on all that has not come back.
   * @param {string} reason
   */
  abandon(reason) {
    const readbacks = [...this.reading, this.next];
    this.next = new Readback();
    this.unsaved = new Unsaved();
    for (const readback of readbacks) this.settle(readback, reason);
  }
}
