// Draws a page's frames one at a time, when the benchmark asks for them.

/**
 * Resolves to the milliseconds that the frame's callback took, with what the probe adds to it.
 * The wait that keeps frames from piling up is hidden from the probe, unless `pageWaits` is set.
 */
export async function timeFrame(draw, queue) {
  const ms = await new Promise((resolve) => {
    let start;
    overhead.nativeFrame(() => (start = performance.now()));
    requestAnimationFrame(draw);
    overhead.nativeFrame(() => resolve(performance.now() - start));
  });
  await (overhead.pageWaits ? queue.onSubmittedWorkDone() : overhead.nativeWait.call(queue));
  return ms;
}

/** Lets the benchmark call `bench.run(count)`, which resolves to the time of each frame. */
export function offerFrames(draw, queue) {
  globalThis.bench = {
    async run(count) {
      const times = [];
      while (times.length < count) times.push(await timeFrame(draw, queue));
      return times;
    },
  };
}
