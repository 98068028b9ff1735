// Where a pass writes its timestamps, and how they are saved before anything overwrites them.
//
// Nobody owns a query. The probe hands its own out in a circle, and the page may reuse its own as
// it likes: whenever a query that holds an unsaved timestamp is about to be written again, it is
// resolved first. So a command buffer that is submitted late, or never, needs no care.

import { created, native } from "../core/native.js";
import { state } from "../core/state.js";

/** @import { BufferPool } from "./buffers.js" */
/** @import { Pass } from "./passes.js" */

/**
 * @typedef {object} QuerySetRecord
 * @property {GPUQuerySet} set
 * @property {GPUDevice} device
 * @property {number} count
 * @property {number} firstKey Added to an index, it tells a query from those of every other set.
 * @property {boolean} destroyed
 * @property {{stamps: BigUint64Array, frames: Float64Array}} [lastRead] For the probe's own sets:
 *   what each query last held, and in which frame.
 */

/**
 * Resolved timestamps, still on the GPU.
 * @typedef {object} Saved
 * @property {GPUBuffer} buffer
 * @property {number} bytes
 * @property {number} readAt Its first timestamp's index in the frame's readback buffer.
 */

const FIRST_QUERY_COUNT = 256;
export const MOST_QUERIES_IN_A_SET = 4096;
/** A resolve starts at a multiple of 256 bytes. */
const RESOLVE_ALIGNMENT = 32;
export const STAMP_BYTES = 8;

let querySetsSeen = 0;

/**
 * @param {GPUDevice} device
 * @param {GPUQuerySet} set
 * @returns {QuerySetRecord}
 */
export function recordQuerySet(device, set) {
  const firstKey = querySetsSeen++ * MOST_QUERIES_IN_A_SET;
  return { set, device, count: set.count, firstKey, destroyed: false };
}

/** The probe's own queries on one device. */
export class QueryRing {
  /** @param {GPUDevice} device */
  constructor(device) {
    this.device = device;
    /** @type {QuerySetRecord | undefined} As a rule, set only once the browser has accepted it. */
    this.queries = undefined;
    this.next = 0;
    /** @type {Promise<void> | undefined} */
    this.growing = undefined;
  }

  /**
   * Make room for twice this many passes, if a query set can hold them.
   * @param {number} passes
   * @param {boolean} [atOnce] Use the queries without waiting to hear that there was memory for them.
   * @returns {Promise<void> | undefined} Settles when the room is there. It never rejects.
   */
  reserve(passes, atOnce) {
    let count = FIRST_QUERY_COUNT;
    while (count < 4 * passes && count < MOST_QUERIES_IN_A_SET) count *= 4;
    if (this.growing || count <= (this.queries?.count ?? 0)) return this.growing;
    const { device } = this;
    // No label: Metal allows a process only 32 labelled sets. The smaller set is not destroyed,
    // because a command buffer that the page has yet to submit may write to it.
    const [set, checked] = created(device, () =>
      native.createQuerySet(device, { type: "timestamp", count }),
    );
    const use = () => {
      const lastRead = { stamps: new BigUint64Array(count), frames: new Float64Array(count) };
      this.queries = { ...recordQuerySet(device, set), lastRead };
      this.next = 0;
    };
    if (atOnce) use();
    this.growing = checked
      .then(() => atOnce || use())
      .catch((error) => {
        if (atOnce) this.queries = undefined;
        state.fail(error);
      })
      .then(() => (this.growing = undefined));
    return this.growing;
  }

  /**
   * Give a pass the next two queries.
   * @param {Pass} pass
   * @returns {GPURenderPassTimestampWrites}
   */
  assign(pass) {
    const queries = /** @type {QuerySetRecord} */ (this.queries);
    pass.queries = queries;
    pass.begin = this.next;
    pass.end = this.next + 1;
    this.next = (this.next + 2) % queries.count;
    return {
      querySet: queries.set,
      beginningOfPassWriteIndex: pass.begin,
      endOfPassWriteIndex: pass.end,
    };
  }
}

/** Passes whose timestamps are only in their queries so far. */
export class Unsaved {
  constructor() {
    /** @type {Pass[]} */
    this.passes = [];
    /** @type {Set<number>} */
    this.keys = new Set();
  }

  /** @param {Pass} pass */
  add(pass) {
    const { firstKey, lastRead } = /** @type {QuerySetRecord} */ (pass.queries);
    this.passes.push(pass);
    this.keys.add(firstKey + pass.begin);
    // The probe's own queries go in fixed pairs, so the first stands for both.
    if (!lastRead) this.keys.add(firstKey + pass.end);
  }

  /** @param {number[]} keys Queries that are about to be written. */
  threatenedBy(keys) {
    for (const key of keys) if (this.keys.has(key)) return true;
    return false;
  }

  /**
   * Resolve exactly the queries that these passes wrote, in as few ranges as their order allows.
   * @param {GPUCommandEncoder} encoder
   * @param {BufferPool} pool
   * @returns {Saved | undefined}
   */
  save(encoder, pool) {
    if (!this.passes.length) return undefined;
    /** @type {{set: GPUQuerySet, first: number, count: number, at: number}[]} */
    const ranges = [];
    let length = 0;
    /** @type {(set: GPUQuerySet, index: number) => number} */
    const place = (set, index) => {
      const range = ranges[ranges.length - 1];
      if (range && range.set === set && range.first + range.count === index) {
        range.count++;
      } else {
        length = Math.ceil(length / RESOLVE_ALIGNMENT) * RESOLVE_ALIGNMENT;
        ranges.push({ set, first: index, count: 1, at: length });
      }
      return length++;
    };
    for (const pass of this.passes) {
      const { set } = /** @type {QuerySetRecord} */ (pass.queries);
      pass.beginAt = place(set, pass.begin);
      pass.endAt = place(set, pass.end);
    }
    const bytes = length * STAMP_BYTES;
    const saved = { buffer: pool.take(bytes), bytes, readAt: 0 };
    for (const { set, first, count, at } of ranges) {
      native.resolveQuerySet(encoder, set, first, count, saved.buffer, at * STAMP_BYTES);
    }
    for (const pass of this.passes) pass.saved = saved;
    this.passes = [];
    this.keys.clear();
    return saved;
  }
}
