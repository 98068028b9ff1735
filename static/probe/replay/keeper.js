// The copies that let a frame run again, and that give the page its state back afterwards.

import { raw } from "./raw.js";
import { asked, BUFFER, createLike, describe, isBuffer, TEXTURE, TRANSIENT } from "./usages.js";

/** @import { Call } from "./commands.js" */
/** @import { Resource } from "./usages.js" */

/**
 * @typedef {object} Rules Python's: see `script.py`.
 * @property {number | null} catch_frame
 * @property {import("./replay.js").Wanted} wanted
 * @property {number} limit_bytes
 * @property {Record<string, [number, number, number]>} formats A block's width, height and bytes.
 */

/**
 * @typedef {object} Kept
 * @property {Resource} live What replay writes: the resource, or a stand-in for a canvas's texture.
 * @property {Resource} start What it held when the frame began.
 * @property {Resource} [end] What the page's own frame left in it.
 * @property {Resource} [latest] What it holds for the page, if the page has worked since.
 */

export class TooLarge extends Error {
  /** @param {number} bytes */
  constructor(bytes) {
    super("too large");
    this.bytes = Math.ceil(bytes);
  }
}

export class Keeper {
  /** @type {Map<Resource, Kept>} */
  kept = new Map();
  /** @type {Resource[]} */
  made = [];
  bytes = 0;

  /**
   * @param {GPUDevice} device
   * @param {Rules} rules
   */
  constructor(device, rules) {
    this.device = device;
    this.rules = rules;
  }

  /** @param {number} bytes */
  charge(bytes) {
    this.bytes += bytes;
    if (this.bytes > this.rules.limit_bytes) throw new TooLarge(this.bytes);
  }

  /**
   * @param {Resource} resource
   * @returns {Resource} A copy of what it holds now.
   */
  copyOf(resource) {
    this.charge(this.sizeOf(resource));
    const twin = this.twin(resource);
    this.copy([[resource, twin]]);
    return twin;
  }

  /** @param {Resource} resource Call before anything writes to it. */
  keep(resource) {
    if (this.kept.has(resource) || (!isBuffer(resource) && resource.usage & TRANSIENT)) return;
    const start = this.copyOf(resource);
    // A canvas's texture expires with the page's task.
    const live = asked.get(resource)?.canvas ? this.twin(resource, resource.usage) : resource;
    this.kept.set(resource, { live, start });
  }

  /** @param {Iterable<Resource>} resources */
  saveEnds(resources) {
    /** @type {[Resource, Resource][]} */
    const pairs = [];
    for (const resource of resources) {
      const kept = this.kept.get(resource);
      if (kept) pairs.push([resource, (kept.end ??= this.twin(resource))]);
    }
    this.copy(pairs);
  }

  /** The resources that the page goes on using. */
  get lasting() {
    return [...this.kept].filter(([resource, { live }]) => live === resource).map(([, k]) => k);
  }

  saveLatest() {
    this.copy(this.lasting.map((kept) => [kept.live, (kept.latest ??= this.twin(kept.live))]));
  }

  rewind() {
    this.copy([...this.kept.values()].map(({ start, live }) => [start, live]));
  }

  giveBack() {
    this.copy(this.lasting.map(({ latest, end, start, live }) => [latest ?? end ?? start, live]));
  }

  free() {
    for (const resource of this.made.splice(0)) raw(resource, "destroy");
  }

  /**
   * @param {Resource} source
   * @param {Resource} destination
   * @returns {Call[]}
   */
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

  /** @param {[Resource, Resource][]} pairs */
  copy(pairs) {
    if (!pairs.length) return;
    const encoder = raw(this.device, "createCommandEncoder");
    for (const pair of pairs) {
      for (const [name, args] of this.copying(...pair)) raw(encoder, name, ...args);
    }
    raw(this.device.queue, "submit", [raw(encoder, "finish")]);
  }

  /** @type {(resource: Resource, usage?: number) => Resource} */
  twin(resource, usage = 0) {
    const { SOURCE, DESTINATION } = isBuffer(resource) ? BUFFER : TEXTURE;
    const descriptor = describe(resource);
    // WebGPU requires that of a multisampled texture.
    if (descriptor.sampleCount > 1) usage |= TEXTURE.ATTACHMENT;
    const twin = createLike(this.device, { ...descriptor, usage: usage | SOURCE | DESTINATION });
    this.made.push(twin);
    return twin;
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

  /** @param {Resource} resource */
  sizeOf(resource) {
    if (isBuffer(resource)) return resource.size;
    const [across, down, bytes] = this.block(resource);
    const texels = this.levels(resource).reduce((sum, [x, y, z]) => sum + x * y * z, 0);
    return (texels * resource.sampleCount * bytes) / (across * down);
  }
}
