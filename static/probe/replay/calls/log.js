// One frame's calls outside its encoders, in order: what it makes, uploads, submits and waits for.
// Python reads them as the `CallLog` of `pyengine/replay/call_log.py`.

import { now } from "../../core/state.js";
import { currentCause, Owners } from "../../engines/owners.js";
import { viewNotes } from "../catalog.js";
import { typeOf } from "../raw.js";
import { attachedViews, resourceOf, Touches } from "../touches.js";
import { asked } from "../usages.js";
import { bundledRanges } from "./bundles.js";
import { digestOf, numberOf } from "./digest.js";
import { UPLOADS } from "./upload-copies.js";

/** @import { Step } from "../commands.js" */
/** @import { FrameRecording } from "../recording.js" */

/**
 * @typedef {object} Entry
 * @property {string} method
 * @property {any} owner
 * @property {any[]} args Copies, with which the call can be made again.
 * @property {any} target What it made, or what it wrote to.
 * @property {number} place
 * @property {number} size
 * @property {number} digest
 * @property {number} cause
 * @property {number} standsFor
 */

const MOST_CALLS = 250_000;
const MOST_BYTES = 2 ** 29;
/** A cause's stack is dear. After this many calls of a kind, they are taken ever more rarely. */
const CAUSES_AT_FIRST = 16;
/** A frame with less than these has nothing that is worth comparing with the frame before. */
const MANY_CALLS = 32;
const MANY_BYTES = 2 ** 19;
const DEAR = /^create.*(Texture|Module|Pipeline)$/;
const LONGEST_LABEL = 80;

export class CallLog {
  /** @type {Entry[]} */
  entries = [];
  bytes = 0;
  /** @type {Set<object>} What the frame's commands may write, so that an upload can be a reset. */
  overwritten = new Set();
  /** @type {[string, string, number, number][]} Those in which the page submitted nothing. */
  waits = [];
  /** @type {import("../../engines/owners.js").Cause[]} */
  causes = [];
  /** @type {Map<string, {count: number, last: number}>} */
  kinds = new Map();
  /** @type {Map<object, {entry: Entry, ranges: ArrayBuffer[]}>} Made mapped, and mapped still. */
  mapped = new Map();
  submits = 0;

  /** @param {unknown[][]} [earlier] The rows of the frame before. */
  constructor(earlier) {
    this.earlier = earlier;
  }

  get full() {
    return this.entries.length >= MOST_CALLS || this.bytes > MOST_BYTES;
  }

  /**
   * @param {FrameRecording} recording
   * @returns {boolean} Whether to log one frame more, which tells what this one merely repeats.
   */
  needsAnother({ animated }) {
    const { entries, bytes } = this;
    const busy = entries.length >= MANY_CALLS || entries.some(({ method }) => DEAR.test(method));
    return !this.earlier && !this.full && ((animated && busy) || bytes >= MANY_BYTES);
  }

  /** @type {(method: string, owner: any, args: any[], made: any) => void} `args` are copies. */
  noteCreation(method, owner, args, made) {
    const bound = args[0]?.entries?.map((/** @type {any} */ entry) => entry.resource) ?? [];
    if ([owner, ...bound].some(expires)) return;
    const size = method === "createBuffer" ? made.size : 0;
    const entry = this.add(method, owner, { args, target: made, size });
    if (args[0]?.mappedAtCreation) this.mapped.set(made, { entry, ranges: [] });
  }

  /** @param {GPUBuffer} buffer Call before it is unmapped. */
  noteUnmap(buffer) {
    const { entry, ranges = [] } = this.mapped.get(buffer) ?? {};
    for (const range of ranges) {
      if (entry) entry.digest = digestOf(new Uint8Array(range), entry.digest || 1);
    }
    this.mapped.delete(buffer);
  }

  /** @type {(method: string, queue: GPUQueue, args: any[]) => void} */
  noteUpload(method, queue, args) {
    if (method in UPLOADS) this.add(method, queue, UPLOADS[method](args));
  }

  /**
   * @param {Step[]} steps All that was submitted.
   * @param {number} start The place in the recording of the first step that it took of them.
   * @param {number} stop
   */
  noteSubmit(steps, start, stop) {
    this.submits++;
    for (const step of steps) {
      // Making an upload's smaller mip levels leaves the upload as it is.
      const notes = attachedViews(step.descriptor).map(viewNotes.get);
      const spared = notes.map((note) => note?.descriptor.baseMipLevel && note.texture);
      for (const resource of new Touches(step).written) {
        if (!spared.includes(resource)) this.overwritten.add(resource);
      }
    }
    this.add("submit", undefined, { place: start, size: stop - start });
  }

  /** @type {(method: string, owner: any) => () => void} Call the result when the wait is over. */
  noteWait(method, owner) {
    const [{ submits }, [cause], startMs] = [this, this.causeFor(method), now()];
    return () => {
      if (submits !== this.submits) return;
      this.waits.push([method, labelOf(owner), now() - startMs, cause]);
    };
  }

  /** @type {(method: string, owner: any, facts: Partial<Entry>) => Entry} */
  add(method, owner, { args = [], target, place = 0, size = 0, digest = 0 }) {
    const [cause, standsFor] = target ? this.causeFor(method + Math.clz32(size)) : [-1, 0];
    const entry = { method, owner, args, target, place, size, digest, cause, standsFor };
    if (target) this.bytes += size;
    this.entries.push(entry);
    return entry;
  }

  /** @type {(kind: string) => number[]} A place in `causes` or -1, and the calls it stands for. */
  causeFor(kind) {
    const seen = this.kinds.get(kind) ?? { count: 0, last: 0 };
    if (!seen.count++) this.kinds.set(kind, seen);
    const standsFor = seen.count - seen.last;
    if (standsFor * CAUSES_AT_FIRST < seen.count) return [-1, 0];
    seen.last = seen.count;
    return [this.causes.push(currentCause(kind, true)) - 1, standsFor];
  }

  /** @returns {unknown[][]} Each is a `LoggedCall`. */
  rows() {
    return this.entries.map(({ method, target, place, size, digest, cause, standsFor }) => {
      return [method, target ? numberOf(target) : 0, place, size, digest, cause, standsFor];
    });
  }

  /** @param {FrameRecording} recording */
  plain({ steps, animated }) {
    const owners = new Owners();
    const labelled = this.entries.filter(({ target }) => target?.label);
    return {
      calls: this.full ? [] : this.rows(),
      earlier: this.earlier ?? null,
      animated,
      complete: !this.full,
      labels: [...new Map(labelled.map(({ target }) => [numberOf(target), labelOf(target)]))],
      overwritten: [...this.overwritten].map(numberOf),
      bundled: steps.map(({ calls }) => bundledRanges.get(calls) ?? []),
      waits: this.waits,
      causes: this.causes.map((cause) => owners.indexOf(cause)),
      ...owners.toMessage(),
    };
  }
}

/** @type {(object: any) => string} */
const labelOf = (object) => String(object.label).slice(0, LONGEST_LABEL);

/** @type {(object: any) => boolean} No page can keep what it makes from a canvas or a video. */
const expires = (object) =>
  typeOf(object) === "GPUExternalTexture" || Boolean(asked.get(resourceOf(object))?.canvas);
