// Pages that time their own passes. Each scenario returns the timestamps that the page read.

import { makeKit, nextFrame } from "./kit.js";

async function timingKit(count) {
  const kit = await makeKit({ requiredFeatures: ["timestamp-query"] });
  const querySet = kit.device.createQuerySet({ type: "timestamp", count });
  const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
  const resolved = kit.device.createBuffer({ size: 1024, usage });
  await nextFrame();
  await nextFrame();
  return {
    ...kit,
    querySet,
    timed(label, beginningOfPassWriteIndex, endOfPassWriteIndex, encoder) {
      const timestampWrites = { querySet, beginningOfPassWriteIndex, endOfPassWriteIndex };
      return kit.work({ label, timestampWrites: Object.freeze(timestampWrites) }, 1, encoder);
    },
    /** Keep the first queries in one of four places. */
    keep(encoder, place, queries = 2) {
      encoder.resolveQuerySet(querySet, 0, queries, resolved, place * 256);
      return encoder;
    },
    async kept(places, queries = 2) {
      const encoder = kit.device.createCommandEncoder();
      const copy = (buffer) => encoder.copyBufferToBuffer(resolved, 0, buffer, 0, 1024);
      const stamps = [...new BigUint64Array(await kit.read(encoder, 1024, copy))].map(String);
      return Array.from({ length: places }, (_, at) =>
        stamps.slice(32 * at, 32 * at + queries),
      ).flat();
    },
  };
}

export async function everyPass() {
  const kit = await timingKit(6);
  kit.submit(kit.keep(kit.timed("c", 4, 5, kit.timed("b", 2, 3, kit.timed("a", 0, 1))), 0, 6));
  return kit.kept(1, 6);
}

export async function twoSlotsInOneEncoder() {
  const kit = await timingKit(2);
  const encoder = kit.device.createCommandEncoder();
  ["a", "b", "c"].forEach((label, at) => kit.keep(kit.timed(label, 0, 1, encoder), at));
  kit.submit(encoder);
  return kit.kept(3);
}

export async function twoSlotsInOneSubmit() {
  const kit = await timingKit(2);
  kit.submit(...["a", "b", "c"].map((label, at) => kit.keep(kit.timed(label, 0, 1), at)));
  return kit.kept(3);
}

export async function twoSlotsInOneFrame() {
  const kit = await timingKit(2);
  ["a", "b", "c"].forEach((label, at) => kit.submit(kit.keep(kit.timed(label, 0, 1), at)));
  kit.querySet.destroy();
  return kit.kept(3);
}

export async function oneSided(count) {
  const kit = await timingKit(count);
  const encoder = kit.timed("opening", 0, undefined);
  kit.work({ label: "between", timestampWrites: undefined }, 1, encoder);
  kit.submit(kit.keep(kit.timed("closing", undefined, 1, encoder), 0));
  return kit.kept(1);
}
