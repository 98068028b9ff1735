// The copies that let a frame run again, and that give the page its state back afterwards.

import { pasting } from "./copier.js";
import { asked, isBuffer, TRANSIENT } from "./usages.js";

/** @import { Copier, Region } from "./copier.js" */
/** @import { Resource } from "./usages.js" */

/**
 * @typedef {object} Rules Python's: see `probe_code.py`.
 * @property {number | null} catch_frame
 * @property {import("./replay.js").Wanted} wanted
 * @property {number} limit_bytes
 * @property {Record<string, [number, number, number]>} formats A block's width, height and bytes.
 */

/**
 * @typedef {object} Kept
 * @property {Resource} live What replay writes: the resource, or a stand-in for it.
 * @property {Resource} start What it held when the frame began.
 * @property {Resource} [end] What the page's own frame left in it.
 * @property {Resource} [latest] What it holds for the page, if the page has worked since.
 * @property {boolean} [precaution] The frame seems only to read it, so `rewind` leaves it alone.
 */

/** @typedef {{region: Region, before: GPUTexture, after: GPUTexture}} Patch One upload. */

/** Of the limit, what may go to copies of storage that the frame seems only to read. */
const SHARE_FOR_PRECAUTIONS = 1 / 16;

export class ResourceBackup {
  /** @type {Map<Resource, Kept>} */
  kept = new Map();
  /** @type {Map<Resource, Patch[]>} For textures that only uploads write, such as an atlas. */
  patches = new Map();

  /** @param {Copier} copier */
  constructor(copier) {
    this.copier = copier;
  }

  /** @param {Resource} resource Call before anything writes to it. */
  keep(resource) {
    const [{ copier }, known] = [this, this.kept.get(resource)];
    if (known) return void (known.precaution = false);
    if (!copier.canCopy(resource) || (!isBuffer(resource) && resource.usage & TRANSIENT)) return;
    copier.charge(copier.sizeOf(resource));
    const start = copier.copyOf(resource);
    copier.submit(undoing(this.patches.get(resource) ?? [], start));
    this.patches.delete(resource);
    // A canvas's texture expires with the page's task. One that cannot be put back exactly is
    // never written.
    const standIn = asked.get(resource)?.canvas || copier.copiesByDrawing(resource);
    const live = standIn ? copier.twin(resource, resource.usage) : resource;
    this.kept.set(resource, { live, start });
  }

  /** @param {Patch} patch */
  keepPatch(patch) {
    const { texture } = patch.region;
    if (!this.patches.has(texture)) this.patches.set(texture, []);
    this.patches.get(texture)?.push(patch);
  }

  /**
   * Call after the frame. Small ones come first, since large ones are mostly a model's weights.
   * @param {Resource[]} resources Storage that the frame seems only to read.
   */
  keepAsPrecaution(resources) {
    const { copier } = this;
    let bytesLeft = copier.rules.limit_bytes * SHARE_FOR_PRECAUTIONS;
    for (const resource of resources.toSorted((a, b) => copier.sizeOf(a) - copier.sizeOf(b))) {
      if ((bytesLeft -= copier.sizeOf(resource)) < 0) break;
      const copy = copier.copyOf(resource);
      this.kept.set(resource, { live: resource, start: copy, end: copy, precaution: true });
    }
  }

  /** @param {Iterable<Resource>} resources */
  saveEnds(resources) {
    /** @type {[Resource, Resource][]} */
    const pairs = [];
    for (const resource of resources) {
      const kept = this.kept.get(resource);
      if (kept) pairs.push([resource, (kept.end ??= this.copier.twin(resource))]);
    }
    this.copy(pairs);
  }

  /** @param {Resource} resource */
  hasStandIn(resource) {
    return (this.kept.get(resource)?.live ?? resource) !== resource;
  }

  /** The resources that the page goes on using. */
  get lasting() {
    return [...this.kept].filter(([resource, { live }]) => live === resource).map(([, k]) => k);
  }

  saveLatest() {
    const { copier, lasting } = this;
    this.copy(lasting.map((kept) => [kept.live, (kept.latest ??= copier.twin(kept.live))]));
  }

  rewind() {
    const written = [...this.kept.values()].filter(({ precaution }) => !precaution);
    this.copy(written.map(({ start, live }) => [start, live]));
    this.copier.submit([...this.patches].flatMap(([texture, own]) => undoing(own, texture)));
  }

  giveBack() {
    this.copy(this.lasting.map(({ latest, end, start, live }) => [latest ?? end ?? start, live]));
    const patches = [...this.patches.values()].flat();
    this.copier.submit(patches.map(({ after, region }) => pasting(after, region)));
  }

  /** @param {[Resource, Resource][]} pairs */
  copy(pairs) {
    this.copier.submit(pairs.flatMap((pair) => this.copier.copying(...pair)));
  }
}

/** @type {(patches: Patch[], texture: any) => import("./commands.js").Call[]} */
const undoing = (patches, texture) =>
  patches.toReversed().map(({ before, region }) => pasting(before, { ...region, texture }));
