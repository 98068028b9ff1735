// One device's frames: where each begins and ends, and the batches in which they leave.

import { animation, drivingAnimation, watchXrSessions } from "../core/animation.js";
import { CpuLane } from "./cpu-lane.js";
import { Namer } from "../naming/names.js";
import { lastCanvas } from "../naming/objects.js";
import { Frame } from "./frame.js";
import { lastLone } from "./marks.js";
import { Outbox } from "./outbox.js";
import { encodings } from "./passes.js";
import { later, now, state } from "../core/state.js";
import { noteInTask, task } from "../core/task.js";
import { UsageLog, usageLogs } from "../usage/log.js";
import { Timer } from "./timer.js";
import { awaitedThrough } from "./waits.js";

/** @import { Encoding } from "./passes.js" */
/** @import { Post } from "./outbox.js" */
/** @import { Awaited } from "./waits.js" */

const BATCH_MS = 250;
/** While timing is off there is little to send, and sending is much of what the probe costs. */
const IDLE_BATCH_MS = 1000;
/** A readback costs the page more than all the rest, so frames of an animation share one. */
const READ_EVERY_MS = 250;
/** A frame that the page waits for gets its own, but not for ever in a loop that always waits. */
const MOST_EXTRA_READS = 200;
const EXTRA_READS_EARNED_A_FRAME = 1 / 12;
/** With no animation, a submit is read at once. While this many are, the rest of a burst share. */
const MOST_READ_AT_ONCE = 4;
const SPENT_KEPT = 32;
/** @type {never[]} */
const NONE = [];

/** @type {Set<Stream>} Those that have made an encoder or a submit since their last frame ended. */
export const busyStreams = new Set();

/**
 * Send the host a frame that is still open, but may get no further.
 * @type {(stream: Stream, frame: Frame) => void}
 */
function draft(stream, frame) {
  frame.drafted = Boolean(frame.readback?.done) && !frame.lost;
  const copy = { ...frame, passes: [...frame.passes], events: stream.lane.events };
  stream.describe(copy);
  stream.outbox.sendFrames("DraftFrames", [copy]);
}

export class Stream {
  /** @type {Frame | undefined} */
  frame;
  framesSeen = 0;
  /** @type {number | undefined} When the first encoder since the last frame was made. */
  encodingSinceMs;
  /** Whether the thread had been at work without a break, at that time. */
  unbroken = false;
  /** Its latest frame was one submit, outside any animation. */
  lone = false;
  /** @type {Encoding[]} The latest submitted, so that a second submit of one is known as empty. */
  spent = [];
  submitsSeen = 0;
  lane = new CpuLane();
  namer = new Namer();
  /** @type {UsageLog} */
  usage = new UsageLog(
    () => this.outbox.sendNotice(),
    () => this.sendSoon(),
  );
  /** @type {GPUBuffer[]} What the submit under way writes that the page can read. */
  filled = [];
  extraReadsLeft = MOST_EXTRA_READS;
  /** While timing stays as it was at the start, the probe has seen every encoder. */
  firstEpoch = state.epoch;
  /** @type {((frame: Frame) => unknown) | undefined} Set while a replay waits for a frame. */
  onFrameEnd;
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
    this.outbox = new Outbox(id, post, this.namer, this.usage);
    usageLogs.set(device, this.usage);
    usageLogs.set(device.queue, this.usage);
    this.onChange = onChange;
    this.timer = new Timer(device, (frame) => {
      this.outbox.finished.push(frame);
      this.sendSoon();
    });
  }

  get timing() {
    return state.timing && this.timer.ring.queries !== undefined;
  }

  noteEncoder() {
    if (!animation.inCallback) drivingAnimation()?.noteWork();
    if (this.encodingSinceMs !== undefined) return;
    this.encodingSinceMs = now();
    this.unbroken = task.working;
    busyStreams.add(this);
  }

  /**
   * @param {unknown} buffers What the page is about to submit.
   * @returns {unknown} What to submit in its place.
   */
  beforeSubmit(buffers) {
    const frame = this.frame?.animation?.underWay() ? this.frame : this.openFrame();
    frame.animation?.noteWork();
    HOSTED: frame.recorded ||= Boolean(this.onFrameEnd);
    HOSTED: if (!this.supported) return buffers;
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
        for (const buffer of encoding.filled ?? NONE) this.filled.push(buffer);
      }
      return this.timer.admit(frame, buffers, contents);
    }
    // Passes encoded before timing came on are unknown, and part of a frame would mislead.
    if (buffers.every((buffer) => buffer instanceof GPUCommandBuffer)) {
      // Those passes may overwrite queries, too.
      this.timer.saveNow();
      if (frame.endMs || this.firstEpoch === state.epoch) frame.lost = "abandoned";
      else frame.timed = false;
    }
    return buffers;
  }

  afterSubmit() {
    const { frame } = this;
    if (!frame) return;
    const isFirst = !frame.endMs;
    const thread = frame.animation?.thread;
    if (thread) {
      frame.idleMs = thread.idleMs;
      frame.waitMs = thread.waitMs;
      frame.laterWorkMs = thread.laterWorkMs;
    }
    frame.endMs = now();
    HOSTED: frame.ownMs = 0;
    if (isFirst && frame.timed) this.outbox.announce(frame);
    // The host's draft must not pass for the whole frame.
    HOSTED: if (frame.drafted && (frame.lost || frame.readback === this.timer.next)) {
      draft(this, frame);
    }
    this.lone = !frame.animation;
    lastLone.atMs = this.lone && frame.timed ? frame.endMs : -Infinity;
    if (this.lone) {
      this.endFrame();
      Object.assign(lastLone, { stream: this.id, submits: this.framesSeen });
      if (frame.timed) noteInTask("working");
    }
    if (!this.filled.length) return;
    const awaited = this.readAhead();
    for (const buffer of this.filled.splice(0)) awaitedThrough.set(buffer, awaited);
  }

  openFrame() {
    const encodingSinceMs = this.encodingSinceMs;
    this.endFrame();
    const submitMs = now();
    const driver = drivingAnimation();
    if (!driver) watchXrSessions();
    let startMs = encodingSinceMs ?? submitMs;
    if (driver?.tickStartMs) {
      // Another window's clock has another origin, which is known only roughly.
      const tickMs = driver.tickStartMs + (driver.timeOrigin - animation.timeOrigin);
      startMs = Math.min(tickMs, submitMs);
    }
    busyStreams.add(this);
    this.frame = new Frame(this.framesSeen, driver, startMs, submitMs);
    this.frame.timed = this.timing;
    // With no timestamps, a frame has no passes. Its times on the CPU still tell of the page.
    HOSTED: this.frame.timed ||= state.timing && !this.supported;
    this.frame.overdueMs = driver?.overdueMs ?? 0;
    this.frame.unbroken = encodingSinceMs === undefined ? task.working : this.unbroken;
    this.sendSoon();
    return this.frame;
  }

  /** @param {boolean} [read] False if the frame is about to be given up. */
  endFrame(read = true) {
    const { frame, timer } = this;
    this.frame = this.encodingSinceMs = undefined;
    busyStreams.delete(this);
    // A submit that threw is no submit.
    if (!frame?.endMs) return;
    this.framesSeen++;
    HOSTED: {
      this.onFrameEnd?.(frame);
      this.outbox.cpuFrames.start_ms.push(frame.startMs);
      this.outbox.cpuFrames.encode_ms.push(Math.max(0, frame.endMs - frame.startMs - frame.idleMs));
    }
    this.sendSoon();
    if (frame.timed) this.usage.endFrame(frame.number);
    else if (state.timing) this.usage.restart();
    if (!frame.timed) return timer.read();
    if (frame.animation === animation) {
      frame.afterMs = Math.max(0, animation.lastCallbackEndMs - frame.endMs - frame.ownMs);
    }
    if (frame.animation) {
      const { laterWorkMs, blockedMs } = frame.animation.thread;
      frame.afterMs += Math.max(0, laterWorkMs - frame.laterWorkMs);
      // A wait after the last submit holds the frame up only if the next one depends on it.
      frame.waitMs = Math.max(frame.waitMs, blockedMs);
    }
    frame.events = this.lane.take();
    HOSTED: frame.drafted = false;
    this.describe(frame);
    // Let go of the page's encoders while they are young, and cheap to collect.
    for (const pass of frame.passes) pass.encoder = pass.commandEncoder = undefined;
    timer.finish(frame);
    if (!frame.awaited && this.extraReadsLeft < MOST_EXTRA_READS) {
      this.extraReadsLeft += EXTRA_READS_EARNED_A_FRAME;
    }
    if (!read || !timer.next.frames.length) return;
    if (now() - timer.next.frames[0].startMs > READ_EVERY_MS) timer.read();
    else if (!frame.animation) timer.readUnlessBusy(MOST_READ_AT_ONCE);
  }

  /** @param {Frame} frame */
  describe(frame) {
    this.noteSize();
    frame.revision = this.size.revision;
    frame.clues = this.namer.gather(frame);
  }

  /** @returns {Awaited | undefined} Call when the page may wait for what it has submitted. */
  readAhead() {
    const { frame, timer } = this;
    if (frame?.animation) {
      frame.awaited = true;
      if (this.extraReadsLeft < 1) return undefined;
      if (timer.next.passes.length) this.extraReadsLeft--;
    }
    let startMs = 0;
    HOSTED: startMs = now();
    const readback = timer.readAhead();
    HOSTED: if (frame && animation.inCallback) frame.ownMs += now() - startMs;
    return { stream: this, readback };
  }

  /** Get all that has come back to the host now. */
  secure() {
    const { frame } = this;
    this.outbox.secure();
    HOSTED: if (frame?.readMs && !frame.drafted) draft(this, frame);
  }

  /** The end is near, so get all that has been submitted to the host as soon as it is back. */
  hurry() {
    HOSTED: {
      this.outbox.sendNotice();
      this.catchUp();
      this.secure();
      this.timer.readAhead()?.whenDone(() => this.secure());
    }
  }

  /** Deal with the frames that no further animation frame has come for. */
  catchUp() {
    if (this.frame && !this.frame.animation?.underWay()) this.endFrame();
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
    this.outbox.send(Infinity);
  }

  sendSoon() {
    if (this.batchDue) return;
    this.batchDue = true;
    later(state.timing || !this.framesSeen ? BATCH_MS : IDLE_BATCH_MS, () => {
      this.batchDue = false;
      const timeMs = now();
      this.catchUp();
      this.noteSize();
      HOSTED: state.batch = [];
      this.outbox.send(timeMs);
      this.outbox.secure();
      this.onChange();
      if (this.frame || this.outbox.finished.length) this.sendSoon();
    });
  }
}
