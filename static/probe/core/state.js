// What every part of the probe needs to know. Each page, iframe and worker has its own copy.

export const state = {
  timing: false,
  /** Counts switches of `timing`, so that work begun before a switch can be told apart. */
  epoch: 0,
  /** Timing is off and the page animates, so the probe has let go of its frames altogether. */
  asleep: false,
  /** The host has asked the page to stay off the GPU. */
  held: false,
  /** A replay is under way in this tab, so the page's next frame is kept back. */
  frozen: false,
  /** The document or worker is ending, so no later task can be counted on. */
  ending: false,
  /** Timed passes in one frame, and readbacks under way, for each device. */
  limits: { passes: 8192, readbacks: 1024 },
  /** Takes every exception of the probe's own, so that none reaches the page. */
  fail: /** @type {(error: unknown) => void} */ (() => {}),
};

// Taken now, because a page may replace the clock with a fake one.
export const now = performance.now.bind(performance);

const tasks = /** @type {any} */ (globalThis).scheduler;
const postTask = tasks?.postTask.bind(tasks);

/**
 * Like `setTimeout`, but it takes none of the page's timer ids, and the page cannot clear it.
 * @param {number} delayMs
 * @param {() => void} work
 * @param {string} [priority]
 */
export function later(delayMs, work, priority) {
  postTask(work, { delay: delayMs, priority }).catch(state.fail);
}
