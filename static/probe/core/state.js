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
  /** Until then the document or worker may end at any moment, so no later task can be counted on. */
  endingUntilMs: 0,
  /** @type {string[] | undefined} While a batch is made: its messages, which leave as one text. */
  batch: undefined,
  /** Timed passes in one frame, and readbacks under way, for each device. */
  limits: { passes: 8192, readbacks: 1024 },
  /** Takes every exception of the probe's own, so that none reaches the page. */
  fail: /** @type {(error: unknown) => void} */ (() => {}),
};

// Taken now, because a page may replace the clock with a fake one.
export const now = performance.now.bind(performance);

const tasks = /** @type {any} */ (globalThis).scheduler;
const postTask = tasks?.postTask?.bind(tasks);
const startTimer = setTimeout.bind(globalThis);
/** @type {MessageChannel | undefined} */
let channel;
/** @type {(() => void)[]} One for each message that is on its way through it. */
const queued = [];

/**
 * Like `setTimeout`, but where the browser has a scheduler it takes none of the page's timer ids,
 * and the page cannot clear it.
 * @param {number} delayMs
 * @param {() => void} work
 * @param {string} [priority]
 */
export function later(delayMs, work, priority) {
  if (postTask) return void postTask(work, { delay: delayMs, priority }).catch(state.fail);
  const run = () => void Promise.resolve().then(work).catch(state.fail);
  if (delayMs) return void startTimer(run, delayMs);
  // A timer of 0 may take 4 ms, and an idle thread would pass for a busy one meanwhile.
  channel ??= new MessageChannel();
  channel.port1.onmessage ??= () => queued.shift()?.();
  queued.push(run);
  channel.port2.postMessage(0);
}
