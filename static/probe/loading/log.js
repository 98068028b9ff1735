// Logs how a document or worker loads: its pipelines, what it waits for, and its first frame.
// `collectors/loading.py` reads the log, which ends it unless the page is attached.

import { watchEngines } from "../engines/engines.js";
import { watchPipelines } from "./pipelines.js";
import { watchFirstFrames, watchWaits } from "./waits.js";

const KEY = Symbol.for("gpulens.loading");
const toJson = JSON.stringify;

/** @typedef {{open: boolean, full: boolean, most: number}} Log */

/**
 * Call before the probe's own hooks go in.
 * @param {number} most How many entries each of its lists may have.
 * @param {boolean} waits Without it only pipelines are logged, and nothing but WebGPU is hooked.
 */
export function logLoading(most, waits) {
  const log = { open: true, full: false, most };
  watchEngines();
  const pipelines = watchPipelines(log);
  const parts = [pipelines.take, ...(waits ? [watchWaits(log), watchFirstFrames(log, pipelines.anyUsed)] : [])];
  const take = (goesOn = false) => {
    if (!log.open) return undefined;
    const lists = Object.assign({ waits: [], firsts: {} }, ...parts.map((part) => part()));
    log.open = goesOn;
    if (!goesOn) pipelines.forget();
    const top = typeof window !== "undefined" && window.top === window && !window.opener;
    return toJson({ origin_ms: performance.timeOrigin, top, full: log.full, ...lists });
  };
  Object.defineProperty(globalThis, KEY, { value: take, configurable: true });
}
