// Counts the draws of a pass or a bundle. It runs for every draw, so it does as little as it can.

export class Calls {
  /** Draws, or dispatches. */
  calls = 0;
  /** Of the direct draws. */
  triangles = 0;
  indirect = 0;
  /** A multi-draw took its count from a buffer. */
  uncounted = false;
  /** Of the pipeline that is set. */
  topology = "triangle-list";

  /** @type {(count: number, instances: number) => void} */
  draw(count, instances) {
    this.calls++;
    const { topology } = this;
    if (topology === "triangle-list") this.triangles += Math.trunc(count / 3) * instances;
    else if (topology === "triangle-strip" && count > 2) this.triangles += (count - 2) * instances;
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
    this.indirect += bundle.indirect;
  }
}

/** @type {(counts: Calls, args: any[]) => void} */
export const countDraw = (counts, args) =>
  counts.draw(args[0] >>> 0, args[1] === undefined ? 1 : args[1] >>> 0);
