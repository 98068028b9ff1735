// Replay has query sets of its own, which lack the results that earlier frames left in the page's.

import { BUFFER, QUERY_RESOLVE } from "./usages.js";

/** @import { Call, Step } from "./commands.js" */
/** @import { Copier } from "./copier.js" */

const QUERY_BYTES = 8;

export class Occlusion {
  /** @type {Map<GPUQuerySet, Set<number>>} The queries that the frame has made so far. */
  made = new Map();

  /** @param {Copier} copier */
  constructor(copier) {
    this.copier = copier;
  }

  /** @param {Step} step */
  notePass({ descriptor: { occlusionQuerySet: set }, calls }) {
    if (!set) return;
    const made = this.made.get(set) ?? new Set();
    for (const [name, [query]] of calls) {
      if (name === "beginOcclusionQuery") made.add(Number(query));
    }
    this.made.set(set, made);
  }

  /**
   * Call before the page's own `resolveQuerySet` is submitted.
   * @param {any[]} args Of that call.
   * @returns {Call[]} The same call, and copies of the results that are older than the frame.
   */
  resolving(args) {
    const [set, first, count, destination, offset] = args;
    /** @type {number[][]} The start and the end of each range of older results, in bytes. */
    const ranges = [];
    for (let query = 0; query < Math.min(count, set.count); query++) {
      if (this.made.get(set)?.has(Number(first) + query)) continue;
      const start = ranges.at(-1)?.[1] === query * QUERY_BYTES ? ranges.pop()?.[0] : undefined;
      ranges.push([start ?? query * QUERY_BYTES, (query + 1) * QUERY_BYTES]);
    }
    /** @type {Call[]} */
    const calls = [["resolveQuerySet", args]];
    if (!ranges.length) return calls;
    const usage = QUERY_RESOLVE | BUFFER.SOURCE;
    const older = this.copier.create({ size: count * QUERY_BYTES, usage });
    this.copier.submit([["resolveQuerySet", [set, first, count, older, 0]]]);
    for (const [start, end] of ranges) {
      const place = Number(offset) + start;
      calls.push(["copyBufferToBuffer", [older, start, destination, place, end - start]]);
    }
    return calls;
  }
}
