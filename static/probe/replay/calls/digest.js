// Short fingerprints of what a page uploads, by which Python tells that it is the same again.

import { now } from "../../core/state.js";
import { makeTag } from "../../core/tags.js";
import { typeOf } from "../raw.js";

const PRIME = 0x9e3779b1;
/** @type {ReturnType<typeof makeTag<number>>} */
const numbers = makeTag();
let numbersGiven = 0;

/** @param {object} object Its number stays the same from frame to frame. */
export function numberOf(object) {
  const known = numbers.get(object);
  if (!known) numbers.set(object, ++numbersGiven);
  return known ?? numbersGiven;
}

/** @param {Uint8Array | Uint8ClampedArray} bytes They begin on a whole word. */
export function digestOf(bytes, digest = bytes.length) {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
  for (let at = 0; at < words.length; at++) digest = mixed(digest, words[at]);
  for (let at = 4 * words.length; at < bytes.length; at++) digest = mixed(digest, bytes[at]);
  return digest;
}

/** @type {(digest: number, word: number) => number} */
const mixed = (digest, word) => Math.imul(((digest << 13) | (digest >>> 19)) ^ word, PRIME);

/** @param {unknown} value */
export const digestOfJson = (value) => digestOf(new TextEncoder().encode(JSON.stringify(value)));

/** @param {any} image The source of a `copyExternalImageToTexture`. */
export function digestOfImage(image) {
  const type = typeOf(image);
  if (type === "ImageData") return digestOf(new Uint8Array(image.data.buffer));
  if (!type.includes("Canvas")) {
    const playing = type === "HTMLVideoElement" && !image.paused;
    return digestOfJson([numberOf(image), image.currentSrc, playing ? now() : image.currentTime]);
  }
  // On a canvas of our own, since the browser moves one that is read from off the GPU.
  const { width, height } = image;
  const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  copy?.drawImage(image, 0, 0);
  return copy ? digestOf(copy.getImageData(0, 0, width, height).data) : digestOfJson(now());
}
