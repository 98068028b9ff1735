// Which of a frame's uploads replay needs, and which bytes or texels each of them moves.

import { isSequence } from "../core/hooks.js";
import { resourceOf, Touches } from "./touches.js";
import { BUFFER, copyEnds, isBuffer } from "./usages.js";

/** @import { Call, Step } from "./commands.js" */
/** @import { Copier, Region } from "./copier.js" */

export const LARGEST_TEXEL_BYTES = 16;
/** A multiple of every texel's and block's size. */
const OFFSET_ALIGNMENT = 256;
/** @type {Record<string, number>} The place of the size among each method's arguments. */
const SIZE_ARGUMENT = { writeTexture: 3, copyExternalImageToTexture: 2 };

/** @type {(resource: any) => boolean} */
export const isMappable = (resource) =>
  isBuffer(resource) && Boolean(resource.usage & BUFFER.MAPPED);

/** @type {(step: Step) => any[]} The source and the destination, if the step is a copy. */
export function endsOf({ descriptor, calls }) {
  if (descriptor) return [];
  const [[name, args]] = calls;
  return copyEnds(name, args).map((place) => resourceOf(args[place ?? -1]));
}

/**
 * A staged upload to what the frame has not used yet might as well have come before the frame. But
 * if the same submit writes there again, the start state is saved before both, so both stay.
 * @param {Step[]} steps Of one submit.
 * @param {Set<object>} usedBefore By the frame's earlier submits.
 */
export function withoutEarlyUploads(steps, usedBefore) {
  if (!steps.some((step) => isMappable(endsOf(step)[0]))) return steps;
  const [used, written, early] = [new Set(), new Set(), new Map()];
  for (const step of steps) {
    const [source, destination] = endsOf(step);
    if (isMappable(source) && !usedBefore.has(destination) && !used.has(destination)) {
      early.set(step, destination);
      continue;
    }
    const touches = new Touches(step);
    for (const resource of touches.used) used.add(resource);
    for (const resource of touches.written) written.add(resource);
  }
  return steps.filter((step) => !early.has(step) || written.has(early.get(step)));
}

/**
 * The page will map its staging buffer and fill it again, so replay needs the bytes apart.
 * @type {(name: string, args: any[], copier: Copier) => Call} The same upload, from those.
 */
export function fromOwnCopy(name, args, copier) {
  if (name === "copyBufferToBuffer") {
    const short = isBuffer(args[1]);
    const [source, from, destination, to, given] = short ? [args[0], 0, args[1], 0, args[2]] : args;
    const size = Math.trunc(given ?? source.size - from);
    return [name, [copier.copyOfRange(source, from, size), 0, destination, to, size]];
  }
  const [{ buffer, offset = 0, ...layout }, destination, size] = args;
  const [width, height, layers] = extent(size);
  const { bytesPerRow = width * LARGEST_TEXEL_BYTES, rowsPerImage = height } = layout;
  const start = offset - (offset % OFFSET_ALIGNMENT);
  const end = Math.ceil((Number(offset) + bytesPerRow * rowsPerImage * layers) / 4) * 4;
  const copy = copier.copyOfRange(buffer, start, Math.min(end, buffer.size) - start);
  return [name, [{ ...layout, buffer: copy, offset: offset - start }, destination, size]];
}

/**
 * What a queue's method is about to write in a texture: all of a level, if the call does not tell.
 * @type {(name: string, args: any[], place: number, copier: Copier) => Region}
 */
export function uploadedRegion(name, args, place, copier) {
  const { texture, mipLevel = 0, origin = [] } = args[place];
  const size = args[SIZE_ARGUMENT[name]];
  // A generator can be read only once, and the browser has yet to read it.
  if (!size || [size, origin].some((value) => isSequence(value) && !("length" in value))) {
    return { texture, mipLevel, origin: [0, 0, 0], size: copier.levels(texture)[mipLevel] };
  }
  const [x = 0, y = 0, z = 0] = isSequence(origin) ? origin : [origin.x, origin.y, origin.z];
  return { texture, mipLevel, origin: [x, y, z], size: extent(size) };
}

/** @type {(size: any) => number[]} Either form of a size, as width, height and layers. */
export function extent(size) {
  const [width, height = 1, layers = 1] = isSequence(size)
    ? size
    : [size.width, size.height, size.depthOrArrayLayers];
  return [width, height, layers].map(Math.trunc);
}
