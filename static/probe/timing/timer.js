// The GPU side of timing one device: queries go in, and each frame's timestamps come back.

import { BufferPool } from "./buffers.js";
import { native, scoped } from "../core/native.js";
import { QueryRing, STAMP_BYTES, Unsaved } from "./queries.js";
import { now, state } from "../core/state.js";

/** @import { Encoding, Pass } from "./passes.js" */
/** @import { Saved } from "./queries.js" */
/** @import { Frame } from "./stream.js" */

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
    /** @type {Frame[]} Ended, and waiting for the next readback. */
    this.waiting = [];
    /** @type {Set<Frame[]>} */
    this.reading = new Set();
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
        scoped(this.device, "validation", () => submitted.splice(at, 0, this.encodeSave()));
      }
      for (const pass of encoding.passes) {
        if (frame.passes.length >= state.limits.passes) pass.untimed = "over_capacity";
        else if (pass.queries?.destroyed) pass.untimed = "unwritten";
        if (!pass.untimed && !pass.saved) this.unsaved.add(pass);
        frame.passes.push(pass);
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
    const encoder = native.createCommandEncoder(this.device);
    this.unsaved.save(encoder, this.earlyBuffers);
    return native.finish(encoder);
  }

  /** Start to read the waiting frames back, between two frames. Nothing waits for them. */
  read() {
    const frames = this.waiting;
    if (!frames.length) return;
    this.waiting = [];
    /** @type {Pass[]} */
    const timed = [];
    for (const frame of frames)
      for (const pass of frame.passes) if (!pass.untimed) timed.push(pass);
    if (!timed.length) return frames.forEach(this.deliver);
    if (this.mapsPending >= state.limits.readbacks) {
      this.unsaved = new Unsaved();
      return this.lose(frames, "readback_busy");
    }
    this.reading.add(frames);
    const checked = scoped(this.device, "validation", () => {
      const buffer = this.copyOut(timed);
      const mapping = native.mapAsync(buffer, GPUMapMode.READ);
      this.mapsPending++;
      Promise.allSettled([mapping])
        .then(async ([{ status }]) => {
          this.collect(frames, timed, buffer, await checked, status === "fulfilled");
        })
        .catch(state.fail);
    });
    this.ring.reserve(timed.length);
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
   * @param {Frame[]} frames
   * @param {Pass[]} timed
   * @param {GPUBuffer} buffer
   * @param {GPUError | null} error
   * @param {boolean} isMapped
   */
  collect(frames, timed, buffer, error, isMapped) {
    this.mapsPending--;
    if (isMapped) {
      const stamps = new BigUint64Array(native.getMappedRange(buffer));
      if (!error) for (const frame of frames) takeStamps(frame, stamps);
      native.unmap(buffer);
      this.readBuffers.give(buffer);
    }
    if (!this.reading.delete(frames)) return;
    if (error || !isMapped) this.lose(frames, "readback_failed");
    else frames.forEach(this.deliver);
    // With the page's queries in it, the error may be the page's own, such as an invalid set.
    if (error && timed.every((pass) => pass.queries?.lastRead)) throw new Error(error.message);
  }

  /** @type {(frames: Frame[], reason: string) => void} */
  lose(frames, reason) {
    for (const frame of frames) {
      frame.lost = reason;
      this.deliver(frame);
    }
  }

  /**
   * Give up on every frame that has not come back.
   * @param {string} reason
   */
  abandon(reason) {
    this.lose([...this.reading, this.waiting].flat(), reason);
    this.reading.clear();
    this.waiting = [];
    this.unsaved = new Unsaved();
  }
}

/**
 * @param {Frame} frame
 * @param {BigUint64Array} stamps
 */
function takeStamps(frame, stamps) {
  frame.readMs = now();
  for (const pass of frame.passes) {
    if (pass.untimed) continue;
    const { readAt } = /** @type {Saved} */ (pass.saved);
    pass.beginNs = stamps[readAt + pass.beginAt];
    pass.endNs = stamps[readAt + pass.endAt];
    const lastRead = pass.queries?.lastRead;
    if (!lastRead) continue;
    // When WebGPU rejects the page's submit, the queries keep what they held a whole turn of the
    // ring ago. That is further back than Python remembers, and would look like a clock reset.
    const unchanged =
      lastRead.stamps[pass.begin] === pass.beginNs && lastRead.stamps[pass.end] === pass.endNs;
    if (unchanged && pass.endNs && lastRead.frames[pass.begin] !== frame.number) {
      pass.untimed = "stale";
    }
    lastRead.stamps[pass.begin] = pass.beginNs;
    lastRead.stamps[pass.end] = pass.endNs;
    lastRead.frames[pass.begin] = frame.number;
  }
}
