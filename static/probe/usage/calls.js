// Counts the draws of a pass or a bundle. It runs for every draw, so it does as little as it can.

import { counting } from "../core/hooks.js";

/** @import { Wrap } from "../core/hooks.js" */

export class Calls {
  /** Draws, or dispatches. */
  calls = 0;
  /** Of the direct draws. */
  triangles = 0;
  /** Those of `triangles` that are in indexed strips, where a primitive restart leaves fewer. */
  inIndexedStrips = 0;
  indirect = 0;
  /** Multi-draws that took their count from a buffer, and the most that they can draw. */
  uncounted = 0;
  mostUncounted = 0;
  /** Vertices times instances of the last direct draw. */
  vertices = Infinity;
  /** Of the pipeline that is set. */
  topology = "triangle-list";

  /** @type {(count: any, instances: any, indexed: boolean) => void} As the page gave them. */
  draw(count, instances = 1, indexed) {
    this.calls++;
    count >>>= 0;
    instances >>>= 0;
    this.vertices = count * instances;
    const { topology } = this;
    if (topology === "triangle-list") this.triangles += Math.trunc(count / 3) * instances;
    else if (topology === "triangle-strip" && count > 2) {
      this.triangles += (count - 2) * instances;
      if (indexed) this.inIndexedStrips += (count - 2) * instances;
    }
  }

  /** @param {number} count */
  drawIndirect(count) {
    this.calls += count;
    this.indirect += count;
  }

  /** @param {Calls} bundle */
  execute(bundle) {
    this.calls += bundle.calls;
    this.triangles += bundle.triangles;
    this.inIndexedStrips += bundle.inIndexedStrips;
    this.indirect += bundle.indirect;
  }
}

/**
 * @param {{get(encoder: object): Calls | undefined}} counts By pass encoder or bundle encoder.
 * @returns {[string, Wrap][]} For each of the methods that draw once.
 */
export function countingDraws(counts) {
  const indirect = counting((calls) => calls.drawIndirect(1), counts);
  return [
    ["draw", counting((calls, count, instances) => calls.draw(count, instances, false), counts)],
    ["drawIndexed", counting((calls, count, instances) => calls.draw(count, instances, true), counts)],
    ["drawIndirect", indirect],
    ["drawIndexedIndirect", indirect],
  ];
}
