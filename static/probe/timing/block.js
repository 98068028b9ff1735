// Writes frames in the block form that `pyengine/capture/block.py` reads.

import { passType } from "../naming/names.js";

/** @import { Clues, Namer } from "../naming/names.js" */
/** @import { Pass } from "./passes.js" */
/** @import { Frame } from "./frame.js" */

/** Up to this, a page only waits for its display. */
const LEAST_OVERDUE_MS = 50;

/**
 * @param {Pass} pass
 * @param {Clues} clues
 * @param {string} name
 * @param {string} type
 */
function passInfo(pass, clues, name, type) {
  return {
    name,
    type,
    kind: pass.copies ? "copy" : pass.compute ? "compute" : "graphics",
    regions: clues.regions.map((label) => label.stable()),
    attachments: pass.attachments.map(({ target, resolve, load, store, depth }, index) => ({
      format: target?.format,
      width: target?.width,
      height: target?.height,
      samples: target?.samples,
      load,
      store,
      depth,
      resolved: Boolean(resolve),
      canvas: Boolean((resolve ?? target)?.canvas),
      label: clues.targets[index]?.stable(),
    })),
    [pass.compute ? "dispatches" : "draws"]: pass.calls,
    triangles: pass.compute || pass.copies ? undefined : Math.min(pass.triangles, Number.MAX_SAFE_INTEGER),
    indirect_draws: pass.indirect || undefined,
    uncounted_calls: pass.uncounted || undefined,
    most_uncounted_draws: pass.mostUncounted || undefined,
    indexed_strip_triangles: Math.min(pass.inIndexedStrips, Number.MAX_SAFE_INTEGER) || undefined,
  };
}

/** @type {(a: Clues, b: Clues) => boolean} */
function labelsAlike(a, b) {
  return (
    a.regions.length === b.regions.length &&
    a.regions.every((label, at) => label.stable() === b.regions[at].stable()) &&
    a.targets.every((label, at) => label?.stable() === b.targets[at]?.stable())
  );
}

/**
 * Whether two passes with one name and type have the same `passInfo`.
 * @type {(a: Pass, aClues: Clues, b: Pass, bClues: Clues) => boolean}
 */
function alike(a, aClues, b, bClues) {
  return (
    a.calls === b.calls &&
    a.triangles === b.triangles &&
    a.indirect === b.indirect &&
    a.uncounted === b.uncounted &&
    a.mostUncounted === b.mostUncounted &&
    a.inIndexedStrips === b.inIndexedStrips &&
    a.attachments.length === b.attachments.length &&
    (aClues === bClues || labelsAlike(aClues, bClues)) &&
    a.attachments.every((one, at) => {
      const other = b.attachments[at];
      return (
        one.target?.id === other.target?.id &&
        one.load === other.load &&
        one.store === other.store &&
        !one.resolve === !other.resolve
      );
    })
  );
}

/** @param {Frame} frame */
function loneSubmit({ unbroken, passes }) {
  const workgroups = passes.reduce((sum, pass) => sum + pass.workgroups, 0);
  return { unbroken, workgroups: Math.min(Math.max(0, Math.trunc(workgroups)), 2 ** 53) };
}

/**
 * @param {Frame[]} frames
 * @param {Namer} namer
 */
export function encodeBlock(frames, namer) {
  /** @type {object[]} */
  const passes = [];
  /** @type {number[][]} */
  const layouts = [];
  /** @type {{pass: Pass, clues: Clues, name: string, type: string, index: number}[]} */
  const latest = [];
  let origin = 0n;
  /** @type {(stamp: bigint) => number | null} */
  const offset = (stamp) => (stamp ? Number(stamp - (origin ||= stamp)) : null);

  /** @type {string[]} */
  let names = [];
  const rows = frames.map((frame, row) => {
    if (frame.clues !== frames[row - 1]?.clues) names = namer.names(frame.passes, frame.clues);
    const first = frame.passes.findIndex((pass) => !pass.copies);
    // Most frames repeat the one before, so a pass is compared only with the last in its place.
    const layout = frame.passes.map((pass, at) => {
      const clues = frame.clues[at];
      const name = names[at];
      const before = latest[at];
      const type = passType(pass, name, at === first);
      const same = before?.name === name && before.type === type;
      if (same && alike(pass, clues, before.pass, before.clues)) return before.index;
      latest[at] = { pass, clues, name, type, index: passes.length };
      return passes.push(passInfo(pass, clues, name, type)) - 1;
    });
    const previous = layouts.at(-1);
    if (previous?.length !== layout.length || layout.some((index, at) => index !== previous[at])) {
      layouts.push(layout);
    }
    /** @type {(number | null)[]} */
    const stamps = [];
    /** @type {[number, string][]} */
    const untimed = [];
    if (!frame.lost) {
      frame.passes.forEach((pass, at) => {
        // Only a draft has passes that are still to be read.
        if (pass.untimed || pass.unreadIn) untimed.push([at, pass.untimed || "abandoned"]);
        stamps.push(offset(pass.beginNs), offset(pass.endNs));
      });
    }
    return {
      number: frame.number,
      layout: layouts.length - 1,
      stamps,
      cpu_ms: [frame.startMs, frame.endMs - frame.startMs, frame.submitMs, frame.readMs],
      cpu_after_ms: frame.afterMs || undefined,
      cpu_idle_ms: frame.idleMs || undefined,
      cpu_wait_ms: frame.waitMs || undefined,
      overdue_ms: frame.overdueMs > LEAST_OVERDUE_MS ? frame.overdueMs : undefined,
      recorded_for_replay: frame.recorded || undefined,
      lost: frame.lost,
      untimed,
      cpu_events: frame.events,
      work_revision: frame.revision,
      submit: frame.animation ? undefined : loneSubmit(frame),
    };
  });
  return { origin: String(origin), passes, layouts, frames: rows };
}

/**
 * Split frames where the GPU's counter jumps by more than a JavaScript number holds exactly.
 * @param {Frame[]} frames
 * @returns {Frame[][]}
 */
export function splitAtJumps(frames) {
  const limit = BigInt(Number.MAX_SAFE_INTEGER) / 2n;
  /** @type {Frame[][]} */
  const blocks = [[]];
  let origin = 0n;
  for (const frame of frames) {
    const stamp = frame.passes.find((pass) => pass.beginNs)?.beginNs ?? origin;
    origin ||= stamp;
    if (stamp - origin > limit || origin - stamp > limit) {
      blocks.push([]);
      origin = stamp;
    }
    blocks[blocks.length - 1].push(frame);
  }
  return blocks;
}
