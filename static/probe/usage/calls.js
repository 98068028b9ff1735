// Counts the draws of a pass or a bundle. It runs for every draw, so it does as little as it can.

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
  /** Of the pipeline that is set. */
  topology = "triangle-list";

  /** @type {(count: number, instances: number, indexed: boolean) => void} */
  draw(count, instances, indexed) {
    this.calls++;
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

/** @type {(counts: Calls, args: any[], indexed: boolean) => void} */
export const countDraw = (counts, args, indexed) =>
  counts.draw(args[0] >>> 0, args[1] === undefined ? 1 : args[1] >>> 0, indexed);
