// Copies an upload's arguments, which the page is free to change once the call has returned.

import { picked } from "../catalog.js";
import { copied, copiedBytes } from "../commands.js";
import { extent, LARGEST_TEXEL_BYTES } from "../uploads.js";
import { digestOf, digestOfImage, digestOfJson } from "./digest.js";

/** @type {Record<string, (args: any[]) => Partial<import("./log.js").Entry>>} By method. */
export const UPLOADS = {
  writeBuffer([target, offset, data, start, count]) {
    const [place, bytes] = [Math.trunc(offset), copiedBytes(data, start, count)];
    const args = [target, place, bytes];
    return { args, target, place, size: bytes.length, digest: digestOf(bytes) };
  },

  writeTexture([destination, data, dataLayout, region]) {
    const [to, { offset = 0, ...layout }, size] = [destination, dataLayout, region].map(copied);
    const [width, height, layers] = extent(size);
    const { bytesPerRow = width * LARGEST_TEXEL_BYTES, rowsPerImage = height } = layout;
    const all = new Uint8Array(data.buffer ?? data, data.byteOffset ?? 0, data.byteLength);
    const bytes = copiedBytes(all, offset, bytesPerRow * rowsPerImage * layers);
    const [args, place] = [[to, bytes, layout, size], digestOfJson([to, size])];
    return { args, target: to.texture, place, size: bytes.length, digest: digestOf(bytes) };
  },

  copyExternalImageToTexture([image, destination, region]) {
    const from = { ...picked(image, ["source", "flipY"]), origin: copied(image.origin) };
    const colours = picked(destination, ["colorSpace", "premultipliedAlpha"]);
    const [to, size] = [{ ...copied(destination), ...colours }, copied(region)];
    const [width, height] = extent(size);
    const digest = digestOfJson([digestOfImage(from.source), from.origin, from.flipY]);
    const [args, place] = [[from, to, size], digestOfJson([to, size])];
    // A size that was given as a generator cannot be read again.
    return { args, target: to.texture, place, size: 4 * width * height || 0, digest };
  },
};
