// The page's own timestamp queries. A pass takes one `timestampWrites`, so where the page has set
// it, the probe reads the page's queries.
//
// If the page times only one end of a pass, the other end has to go into the same query set. So
// each of its sets is made with a few spare queries at the end, which the page cannot see or use.

import { before, guarded, hook, hookGetter, overlaid } from "../core/hooks.js";
import { native } from "../core/native.js";
import { hidesTimestamps } from "./features.js";
import { MOST_QUERIES_IN_A_SET, recordQuerySet } from "./queries.js";

/** @import { Pass } from "./passes.js" */
/** @import { QuerySetRecord } from "./queries.js" */

/** @typedef {QuerySetRecord & {spares: number, nextSpare: number, twin?: GPUQuerySet}} PageQueries */

const SPARE_QUERIES = 16;

/** @type {WeakMap<GPUQuerySet, PageQueries>} */
export const pageQuerySets = new WeakMap();
/** @type {WeakSet<object>} One-sided `timestampWrites` that the probe has given a spare. */
const completed = new WeakSet();
let anySpares = false;

/**
 * For a call that reaches beyond the page's own queries: a set with no spares, so that the browser
 * refuses the call in the very words that it would have used.
 * @param {PageQueries} queries
 */
function twinOf(queries) {
  const { device, count, set } = queries;
  const twin = (queries.twin ??= native.createQuerySet(device, { type: set.type, count }));
  return Object.assign(twin, { label: set.label });
}

/**
 * Time a pass by the page's own `timestampWrites`.
 * @param {Pass} pass
 * @param {GPUDevice} device
 * @param {any} writes
 * @returns {{writes: any, keys: number[]}} What to give the browser, and the queries it will write.
 */
export function borrowQueries(pass, device, writes) {
  const queries = pageQuerySets.get(writes?.querySet);
  pass.untimed = "own_queries";
  if (queries?.device !== device) return { writes, keys: [] };
  let { beginningOfPassWriteIndex: begin, endOfPassWriteIndex: end } = writes;
  const given = [begin, end].filter((index) => index !== undefined).map(Number);
  const keys = given.map((index) => queries.firstKey + index);
  const valid = given.every(
    (index) => Number.isInteger(index) && index >= 0 && index < queries.count,
  );
  if (!valid || !given.length || given[0] === given[1]) return { writes, keys: [] };
  if (given.length === 1) {
    if (!queries.spares) return { writes, keys };
    const spare = queries.count + (queries.nextSpare++ % queries.spares);
    [begin, end] = begin === undefined ? [spare, end] : [begin, spare];
    writes = overlaid(writes, { beginningOfPassWriteIndex: begin, endOfPassWriteIndex: end });
    completed.add(writes);
    keys.push(queries.firstKey + spare);
  }
  Object.assign(pass, { untimed: "", queries, begin: Number(begin), end: Number(end) });
  return { writes, keys };
}

/** @param {(device: GPUDevice) => void} saveSubmitted Called before the page destroys a set. */
export function watchPageQueries(saveSubmitted) {
  hook(
    GPUDevice.prototype,
    "createQuerySet",
    (original) =>
      function (...args) {
        const count = args[0]?.type === "timestamp" ? args[0].count : undefined;
        const room = Number.isInteger(count) && count > 0 ? MOST_QUERIES_IN_A_SET - count : 0;
        const spares = Math.max(0, Math.min(SPARE_QUERIES, room));
        if (spares) args[0] = overlaid(args[0], { count: count + spares });
        const set = original.apply(this, args);
        guarded(() => {
          if (set.type !== "timestamp") return;
          const record = recordQuerySet(this, set);
          pageQuerySets.set(set, { ...record, count: record.count - spares, spares, nextSpare: 0 });
          // Few pages have such a set, and only those pay for the hooks.
          if (spares && !anySpares) hideSpares();
          anySpares ||= spares > 0;
        });
        return set;
      },
  );

  const beforeDestroy = before((set) => {
    const queries = pageQuerySets.get(set);
    if (!queries) return;
    saveSubmitted(queries.device);
    queries.destroyed = true;
  });
  hook(GPUQuerySet.prototype, "destroy", beforeDestroy);
}

function hideSpares() {
  hookGetter(GPUQuerySet.prototype, "count", (set, all) => pageQuerySets.get(set)?.count ?? all);
  const keepOutOfSpares = before((encoder, args) => {
    const queries = pageQuerySets.get(args[0]);
    if (!queries?.spares || !(Number(args[1]) >= queries.count)) return;
    const refused = encoder instanceof GPUCommandEncoder && hidesTimestamps(queries.device);
    if (!refused) args[0] = twinOf(queries);
  });
  for (const type of [GPUCommandEncoder, GPURenderPassEncoder, GPUComputePassEncoder]) {
    hook(type.prototype, "writeTimestamp", keepOutOfSpares);
  }
  const prototype = GPUCommandEncoder.prototype;
  hook(
    prototype,
    "resolveQuerySet",
    (original) =>
      function (...args) {
        const queries = pageQuerySets.get(args[0]);
        if (queries?.spares) {
          const first = Number(args[1]);
          if (first >= queries.count || first + Number(args[2]) > queries.count)
            args[0] = twinOf(queries);
        }
        return original.apply(this, args);
      },
  );
  for (const name of ["beginRenderPass", "beginComputePass"]) {
    hook(
      prototype,
      name,
      (original) =>
        function (...args) {
          const writes = args[0]?.timestampWrites;
          const queries = pageQuerySets.get(writes?.querySet);
          if (queries?.spares && !completed.has(writes)) {
            const { beginningOfPassWriteIndex: begin = 0, endOfPassWriteIndex: end = 0 } = writes;
            if (Math.max(Number(begin), Number(end)) >= queries.count) {
              const timestampWrites = overlaid(writes, { querySet: twinOf(queries) });
              args[0] = overlaid(args[0], { timestampWrites });
            }
          }
          return original.apply(this, args);
        },
    );
  }
}
