// Makes copies of buffers and textures, or of parts of them, within a limit on their size.

import { SampleCopier } from "./multisampled.js";
import { raw, rawMethods } from "./raw.js";
import { BUFFER, createLike, describe, isBuffer, isCompatibilityMode, TEXTURE } from "./usages.js";

/** @import { Call } from "./commands.js" */
/** @import { Rules } from "./backup.js" */
/** @import { Resource } from "./usages.js" */

/** @typedef {{texture: GPUTexture, mipLevel: number, origin: number[], size: number[]}} Region */

export class TooLarge extends Error {
  /** @param {number} bytes */
  constructor(bytes) {
    super("too large");
    this.bytes = Math.ceil(bytes);
  }
}

/** @type {(copy: GPUTexture, region: Region) => Call} Puts what `copyOfRegion` gave back. */
export const pasting = (copy, { size, ...place }) => [
  "copyTextureToTexture",
  [{ texture: copy }, place, size],
];

export class Copier {
  /** @type {(Resource | GPUQuerySet)[]} */
  made = [];
  bytes = 0;

  /**
   * @param {GPUDevice} device
   * @param {Rules} rules
   */
  constructor(device, rules) {
    this.device = device;
    this.rules = rules;
    this.compatibilityMode = isCompatibilityMode(device);
    const [own, samples] = [rawMethods.GPUCommandEncoder, new SampleCopier(device)];
    /** @type {import("../core/hooks.js").Method} */
    function copyTextureToTexture(from, to, size) {
      if (from.texture.sampleCount > 1) samples.copy(this, from.texture, to.texture);
      else own.copyTextureToTexture.call(this, from, to, size);
    }
    /** @type {typeof own} A command encoder's, which copy multisampled textures in any mode. */
    this.encoderMethods = this.compatibilityMode ? { ...own, copyTextureToTexture } : own;
  }

  /** @param {Resource} resource Compatibility mode has no way to read a compressed one's blocks. */
  canCopy(resource) {
    return !this.compatibilityMode || isBuffer(resource) || this.block(resource)[0] === 1;
  }

  /** @param {Resource} resource Such a copy goes through floats, so it may not be exact. */
  copiesByDrawing(resource) {
    return this.compatibilityMode && !isBuffer(resource) && resource.sampleCount > 1;
  }

  /** @param {number} bytes */
  charge(bytes) {
    this.bytes += bytes;
    if (this.bytes > this.rules.limit_bytes) throw new TooLarge(this.bytes);
  }

  /** @type {(resource: Resource) => Resource} What it holds now. The caller charges for it. */
  copyOf(resource) {
    const twin = this.twin(resource);
    this.submit(this.copying(resource, twin));
    return twin;
  }

  /** @type {(region: Region) => GPUTexture} */
  copyOfRegion({ size, ...place }) {
    const { format, dimension } = place.texture;
    this.charge(this.bytesIn(place.texture, size));
    const usage = TEXTURE.SOURCE | TEXTURE.DESTINATION;
    const texture = this.create({ size, format, dimension, usage });
    this.submit([["copyTextureToTexture", [place, { texture }, size]]]);
    return texture;
  }

  /** @type {(buffer: GPUBuffer, offset: number, size: number) => GPUBuffer} */
  copyOfRange(buffer, offset, size) {
    this.charge(size);
    const copy = this.create({ size, usage: BUFFER.SOURCE | BUFFER.DESTINATION });
    this.submit([["copyBufferToBuffer", [buffer, offset, copy, 0, size - (size % 4)]]]);
    return copy;
  }

  /** @type {(source: Resource, destination: Resource) => Call[]} */
  copying(source, destination) {
    if (isBuffer(source)) {
      // WebGPU copies, and shaders write, whole words only.
      return [["copyBufferToBuffer", [source, 0, destination, 0, source.size - (source.size % 4)]]];
    }
    return this.levels(source).map((size, mipLevel) => [
      "copyTextureToTexture",
      [{ texture: source, mipLevel }, { texture: destination, mipLevel }, size],
    ]);
  }

  /** @param {Call[]} calls On a command encoder. */
  submit(calls) {
    if (!calls.length) return;
    const encoder = raw(this.device, "createCommandEncoder");
    for (const [name, args] of calls) this.encoderMethods[name].apply(encoder, args);
    raw(this.device.queue, "submit", [raw(encoder, "finish")]);
  }

  /** @type {(resource: Resource, usage?: number) => Resource} An empty one like it. */
  twin(resource, usage = 0) {
    const { SOURCE, DESTINATION } = isBuffer(resource) ? BUFFER : TEXTURE;
    const descriptor = describe(resource);
    // WebGPU requires that of a multisampled texture.
    if (descriptor.sampleCount > 1) usage |= TEXTURE.ATTACHMENT;
    if (this.copiesByDrawing(resource)) usage |= TEXTURE.BINDING;
    return this.create({ ...descriptor, usage: usage | SOURCE | DESTINATION });
  }

  /** @type {(descriptor: object) => any} A buffer or a texture that `free` destroys. */
  create(descriptor) {
    const made = createLike(this.device, descriptor);
    this.made.push(made);
    return made;
  }

  free() {
    for (const resource of this.made.splice(0)) raw(resource, "destroy");
  }

  /** @param {GPUTexture} texture */
  block({ format }) {
    const block = this.rules.formats[format];
    if (!block) throw new Error(`replay does not know the format ${format}`);
    return block;
  }

  /** @type {(texture: GPUTexture) => number[][]} The size of each, in whole blocks. */
  levels(texture) {
    const [across, down] = this.block(texture);
    const { width, height, depthOrArrayLayers: layers, dimension } = texture;
    return Array.from({ length: texture.mipLevelCount }, (_, level) => [
      Math.ceil(Math.max(1, width >> level) / across) * across,
      Math.ceil(Math.max(1, height >> level) / down) * down,
      Math.max(1, layers >> (dimension === "3d" ? level : 0)),
    ]);
  }

  /** @type {(texture: GPUTexture, size: number[]) => number} */
  bytesIn(texture, [width, height, layers]) {
    const [across, down, bytes] = this.block(texture);
    return (width * height * layers * texture.sampleCount * bytes) / (across * down);
  }

  /** @param {Resource} resource */
  sizeOf(resource) {
    if (isBuffer(resource)) return resource.size;
    return this.levels(resource).reduce((sum, size) => sum + this.bytesIn(resource, size), 0);
  }
}
