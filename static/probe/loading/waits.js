// Logs what a loading page may be waiting for, and when its first frames are done.

import { after, hook } from "../core/hooks.js";
import { native } from "../core/native.js";
import { now } from "../core/state.js";

const scope = /** @type {any} */ (globalThis);
const queueMicrotask = scope.queueMicrotask.bind(scope);

/** @type {() => [kind: string, owner: any, methods: string[]][]} */
const awaitedMethods = () => [
  ["device", scope.GPU.prototype, ["requestAdapter"]],
  ["device", GPUAdapter.prototype, ["requestDevice"]],
  ["wasm", scope.WebAssembly, ["compile", "instantiate", "compileStreaming", "instantiateStreaming"]],
  ["decode", scope, ["createImageBitmap"]],
  ["decode", scope.HTMLImageElement?.prototype, ["decode"]],
  ["decode", scope.BaseAudioContext?.prototype, ["decodeAudioData"]],
  ["storage", scope.Cache?.prototype, ["match", "put"]],
  ["storage", Response.prototype, ["arrayBuffer", "blob"]],
];

/** @param {import("./log.js").Log} log */
export function watchWaits(log) {
  /** @type {object[]} */
  const waits = [];
  /** @type {(wait: object) => void} */
  const add = (wait) => void (log.open && waits.length < log.most && waits.push(wait));

  for (const [kind, owner, methods] of awaitedMethods()) {
    for (const name of owner ? methods : []) {
      hook(owner, name, (original) =>
        function (...args) {
          const startMs = now();
          const promise = original.apply(this, args);
          if (!log.open) return promise;
          const address = this instanceof Response ? this.url : "";
          // The page gets the derived promise, so a rejection that it ignores is still unhandled.
          return promise.then((/** @type {unknown} */ value) => {
            add({ kind, name, start_ms: startMs, end_ms: now(), address });
            return value;
          });
        },
      );
    }
  }

  /** @param {any} entry */
  function addEntry(entry) {
    const { entryType, name, startTime, duration, responseEnd } = entry;
    if (entryType === "measure") {
      add({ kind: "measure", name, start_ms: startTime, end_ms: startTime + duration });
    } else if (responseEnd && !name.startsWith("data:")) {
      const sizes = { size_bytes: entry.encodedBodySize || null };
      add({ kind: "download", address: name, start_ms: startTime, end_ms: responseEnd, ...sizes });
    }
  }
  // An observer gets the entries that the page clears, and those past the browser's own limit.
  const observer = new PerformanceObserver((list) => list.getEntries().forEach(addEntry));
  observer.observe({ entryTypes: ["resource", "measure"] });

  return () => {
    [...performance.getEntriesByType("navigation"), ...observer.takeRecords()].forEach(addEntry);
    observer.disconnect();
    return { waits: waits.splice(0) };
  };
}

/**
 * Notes when the GPU has done the first submit, the first on a canvas, and the first of those that
 * can have drawn anything.
 * @param {import("./log.js").Log} log
 * @param {() => boolean} anyPipelineUsed
 */
export function watchFirstFrames(log, anyPipelineUsed) {
  /** @type {Record<string, {submit_ms: number, done_ms?: number}>} */
  const firsts = {};
  let onCanvas = false;
  hook(GPUCanvasContext.prototype, "getCurrentTexture", after(() => (onCanvas = true)));
  const noteSubmit = after((queue) => {
    if (firsts.drawn || !log.open) return;
    const kind = !onCanvas ? "submit" : anyPipelineUsed() ? "drawn" : "cleared";
    onCanvas = false;
    if (firsts[kind]) return;
    const first = (firsts[kind] = /** @type {(typeof firsts)[string]} */ ({ submit_ms: now() }));
    // By then the callback has made the frame's other submits too.
    queueMicrotask(() => {
      first.submit_ms = now();
      native.onSubmittedWorkDone(queue).then(() => (first.done_ms = now()), Boolean);
    });
  });
  hook(GPUQueue.prototype, "submit", noteSubmit);
  return () => ({ firsts });
}
