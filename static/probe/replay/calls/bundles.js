// Which of a pass's recorded calls the page did not make, since they came from its render bundles.

/** @type {WeakMap<object, number[][]>} By a pass's list of calls, the ranges of those. */
export const bundledRanges = new WeakMap();

/** @type {(calls: unknown[], start: number) => void} The calls from `start` on are a bundle's. */
export function noteBundled(calls, start) {
  if (!bundledRanges.get(calls)?.push([start, calls.length])) {
    bundledRanges.set(calls, [[start, calls.length]]);
  }
}
