// The GPU side of timing one device: queries go in, and each frame's timestamps come back.

import { BufferPool } from "./buffers.js";
import { native, scoped } from "./native.js";
import { QueryRing, STAMP_BYTES, Unsaved } from "./queries.js";
import { now, state } from "./state.js";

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
    /** Submitted passes of the open frame. */
    this.unsaved = new Unsaved();
    /** @type {Set<Frame>} */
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
    if (encodings.some(({ written }) => this.unsaved.threatenedBy(written))) this.saveNow();
    let submitted = buffers;
    encodings.forEach((encoding, index) => {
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
    });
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

  /**
   * Start to read a finished frame back. Nothing waits for it.
   * @param {Frame} frame
   */
  read(frame) {
    const timed = frame.passes.filter((pass) => !pass.untimed);
    if (!timed.length) return this.deliver(frame);
    if (this.mapsPending >= state.limits.readbacks) return this.drop(frame, "readback_busy");
    /** @type {GPUBuffer} */
    let buffer;
    this.reading.add(frame);
    const checked = scoped(this.device, "validation", () => (buffer = this.copyOut(timed)));
    /** @type {Promise<boolean>} */
    // @ts-expect-error `scoped` has assigned the buffer.
    const mapped = native.mapAsync(buffer, GPUMapMode.READ).then(() => true, () => false);
    this.mapsPending++;
    Promise.all([checked, mapped])
      .then(([error, isMapped]) => this.collect(frame, timed, buffer, error, isMapped))
      .catch(state.fail);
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
   * @param {Frame} frame
   * @param {Pass[]} timed
   * @param {GPUBuffer} buffer
   * @param {GPUError | null} error
   * @param {boolean} isMapped
   */
  collect(frame, timed, buffer, error, isMapped) {
    this.mapsPending--;
    if (isMapped) {
      if (!error) takeStamps(frame, timed, new BigUint64Array(native.getMappedRange(buffer)));
      native.unmap(buffer);
      this.readBuffers.give(buffer);
    }
    if (!this.reading.delete(frame)) return;
    if (error || !isMapped) frame.lost = "readback_failed";
    else frame.readMs = now();
    this.deliver(frame);
    // With the page's queries in it, the error may be the page's own, such as an invalid set.
    if (error && timed.every((pass) => pass.queries?.lastRead)) throw new Error(error.message);
  }

  /** Leave the open frame's queries unread. */
  forget() {
    this.unsaved = new Unsaved();
  }

  /**
   * Give up on the open frame.
   * @param {Frame} frame
   * @param {string} reason
   */
  drop(frame, reason) {
    this.forget();
    frame.lost = reason;
    this.deliver(frame);
  }

  /**
   * Give up on the frames that are on their way back.
   * @param {string} reason
   */
  abandon(reason) {
    for (const frame of this.reading) {
      frame.lost = reason;
      this.deliver(frame);
    }
    this.reading.clear();
  }
}

/**
 * @param {Frame} frame
 * @param {Pass[]} timed
 * @param {BigUint64Array} stamps
 */
function takeStamps(frame, timed, stamps) {
  for (const pass of timed) {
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
