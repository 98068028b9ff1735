// The browser's error messages name the objects of a call, and now and then one is the probe's.
// The page reads them as they would have been without it.

import { hookGetter } from "./hooks.js";

/** @type {Map<RegExp, string>} */
const rewordings = new Map();

/** @type {(pattern: RegExp, replacement: string) => void} */
export function rewordErrors(pattern, replacement) {
  // Not every browser has this interface.
  if (!rewordings.size && globalThis.GPUError) {
    hookGetter(GPUError.prototype, "message", (_error, message) => {
      for (const [from, to] of rewordings) message = message.replace(from, to);
      return message;
    });
  }
  rewordings.set(pattern, replacement);
}
