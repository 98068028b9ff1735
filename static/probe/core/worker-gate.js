// A new worker does not wait for the host, which may bring the probe a few milliseconds late. So
// one line is added to the worker's script, to keep its device request until the probe is there.
// The host adds it to scripts that are fetched, and this module to those that are made from a Blob.

import { after, guarded, hook } from "./hooks.js";

/** @param {string} gate The line, from `webapp/host/sources/page/gate.js`. */
export function gateBlobWorkers(gate) {
  if (typeof Worker === "undefined") return;
  const { createObjectURL, revokeObjectURL } = URL;
  /** @type {Map<string, Blob>} The browser holds these too, until their URLs are revoked. */
  const blobs = new Map();
  const remember = after((_self, [blob], url) => blob instanceof Blob && blobs.set(url, blob));
  hook(URL, "createObjectURL", remember);
  hook(
    URL,
    "revokeObjectURL",
    after((_self, [url]) => blobs.delete(url)),
  );

  /** @type {(url: unknown, options: WorkerOptions | undefined) => string | undefined} */
  const gatedUrl = (url, options) => {
    const blob = blobs.get(url instanceof URL ? url.href : /** @type {string} */ (url));
    if (!blob) return undefined;
    // A classic script may open with "use strict", and asks for no device before its last line.
    const parts = options?.type === "module" ? [gate, blob] : [blob, `\n${gate}`];
    return createObjectURL(new Blob(parts, { type: blob.type }));
  };
  const gated = new Proxy(Worker, {
    construct(target, args, newTarget) {
      const url = guarded(() => gatedUrl(args[0], args[1]));
      try {
        return Reflect.construct(target, url ? [url, ...args.slice(1)] : args, newTarget);
      } finally {
        if (url) revokeObjectURL(url);
      }
    },
  });
  globalThis.Worker = Worker.prototype.constructor = gated;
}
