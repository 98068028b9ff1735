// Times the copies and clears between an encoder's passes. Only a pass can write a timestamp, so
// each series of them goes between two markers (`marker.js`).

import { before, whileTiming } from "../core/hooks.js";
import { state } from "../core/state.js";
import { encodings } from "./passes.js";

/** @import { Encoding } from "./passes.js" */

/** The markers would cost more than a series that copies less. */
const LEAST_TIMED_BYTES = 256 * 1024;
/** Many tiny copies are costly too, so each counts as at least this much. */
const LEAST_CALL_BYTES = 4096;
const USUAL_TEXEL_BYTES = 4;

/** @typedef {[destination: any, bytes: number]} Copied */

/** @type {(args: any[]) => Copied} */
function texels([, destination, size]) {
  const count = (size[0] ?? size.width) * (size[1] ?? size.height ?? 1);
  const layers = size[2] ?? size.depthOrArrayLayers ?? 1;
  return [destination.texture ?? destination.buffer, count * layers * USUAL_TEXEL_BYTES];
}

/** @type {Record<string, (args: any[]) => Copied>} */
const COPIES = {
  clearBuffer: ([buffer, offset = 0, size = buffer.size - offset]) => [buffer, size],
  copyBufferToBuffer: ([source, second, third, , size]) =>
    second instanceof GPUBuffer
      ? [second, third ?? source.size]
      : [third, size ?? source.size - second],
  copyBufferToTexture: texels,
  copyTextureToBuffer: texels,
  copyTextureToTexture: texels,
};

/**
 * @param {Encoding} encoding
 * @param {string} method
 * @param {any[]} args Of a call that is about to be made.
 */
function noteCopy(encoding, method, args) {
  let destination, bytes;
  try {
    [destination, bytes] = COPIES[method](args);
    bytes = Number(bytes);
  } catch {
    // The arguments are wrong, which the browser is about to say in its own words.
    return;
  }
  const isLarge = bytes >= LEAST_TIMED_BYTES;
  encoding.copiedBytes += bytes > LEAST_CALL_BYTES ? bytes : LEAST_CALL_BYTES;
  if (encoding.copiedBytes < LEAST_TIMED_BYTES) return;
  const { copying } = encoding;
  if (copying && !isLarge) return;
  // Which of many small copies fills the count may change from frame to frame.
  const label = isLarge ? `${method} ${destination?.label ?? ""}`.trim() : "small copies";
  if (copying) {
    if (label !== copying.label) copying.encoder = { label: `${copying.label} and others` };
    return;
  }
  // Inside an open pass the call is an error, whose message has to name the page's own call.
  if (encoding.passes.at(-1)?.open) return;
  encoding.beginCopies(label);
}

export function watchCopies() {
  for (const method of Object.keys(COPIES)) {
    const note = before((encoder, args) => {
      const encoding = encodings.get(encoder);
      if (encoding?.epoch === state.epoch) noteCopy(encoding, method, args);
    });
    whileTiming.add(GPUCommandEncoder.prototype, method, note);
  }
}
