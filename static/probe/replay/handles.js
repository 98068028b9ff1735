// Turns a recording into the `RecordedFrame` of `pyengine/replay/frame.py`, and keeps its objects.

import { unnamedEngines } from "../engines/engines.js";
import { Owners } from "../engines/owners.js";
import { shortened } from "../naming/labels.js";
import { pipelineName } from "../naming/names.js";
import { computeEntryPoint, declaredGroups, groupNotes, pipelineNotes, viewNotes } from "./catalog.js";
import { raw, typeOf } from "./raw.js";
import { attachedViews, resourceOf } from "./touches.js";
import { asked, isBuffer } from "./usages.js";

/** @import { FrameRecording } from "./recording.js" */

export class Handles {
  /** @type {Map<number, any>} */
  objects = new Map();
  /** @type {Map<object, number>} By the page's object, which a stand-in may have replaced. */
  numbers = new Map();
  /** @type {object[]} The page's objects, by handle. */
  originals = [];
  /** @type {Record<number, object>} */
  pipelines = {};
  /** @type {Record<number, number>} */
  boundBytes = {};
  /** @type {Record<number, string>} Of bind groups. */
  labels = {};

  /** @param {FrameRecording} recording */
  constructor(recording) {
    this.recording = recording;
    this.of(recording.device);
    this.of(recording.device.queue);
  }

  /** @param {any} object */
  of(object) {
    let handle = this.numbers.get(object);
    if (handle !== undefined) return handle;
    const lasting = this.lasting(object);
    this.numbers.set(object, (handle = this.originals.push(object) - 1));
    this.objects.set(handle, lasting);
    const note = pipelineNotes.get(object);
    if (note) {
      const topology = String(note.primitive?.topology ?? "triangle-list");
      const vertex_buffers = note.vertex?.buffers?.length ?? 0;
      this.pipelines[handle] = { label: pipelineName(object), topology, vertex_buffers };
      if (typeOf(object) === "GPUComputePipeline") {
        const entry_point = object.label ? "" : computeEntryPoint(note);
        Object.assign(this.pipelines[handle], { entry_point, groups: declaredGroups(note) });
      }
    }
    const sizes = groupNotes.get(object)?.entries.map(({ resource }) => this.sizeBound(resource));
    const bytes = sizes?.reduce((sum, size) => sum + size, 0) ?? NaN;
    if (sizes && object.label) this.labels[handle] = shortened(object.label);
    if (bytes >= 0) this.boundBytes[handle] = Math.ceil(bytes);
    return handle;
  }

  /** @type {(bound: any) => number} A view counts as all of its texture. NaN if not known. */
  sizeBound(bound) {
    const [resource, { copier }] = [resourceOf(bound), this.recording];
    if (!resource) return 0;
    if (isBuffer(resource)) return Number(bound.size ?? resource.size - (bound.offset ?? 0));
    return resource.format in copier.rules.formats ? copier.sizeOf(resource) : NaN;
  }

  /**
   * @param {any} object
   * @returns {any} It, or a stand-in if it expires or if replay has to leave it as it is.
   */
  lasting(object) {
    const { device, copier, backup, videos } = this.recording;
    const type = typeOf(object);
    if (type === "GPUQuerySet") {
      const set = raw(device, "createQuerySet", { type: object.type, count: object.count });
      return copier.made[copier.made.push(set) - 1];
    }
    const view = viewNotes.get(object);
    if (view && this.hasStandIn(view.texture)) {
      return raw(this.lasting(view.texture), "createView", view.descriptor);
    }
    const group = groupNotes.get(object);
    if (group?.entries.some(({ resource }) => this.hasStandIn(resourceOf(resource)))) {
      const entries = group.entries.map((e) => ({ ...e, resource: this.lasting(e.resource) }));
      return raw(device, "createBindGroup", { layout: group.layout, entries });
    }
    return videos.get(object)?.twin ?? backup.kept.get(object)?.live ?? object;
  }

  /** @param {any} resource */
  hasStandIn(resource) {
    return this.recording.videos.has(resource) || this.recording.backup.hasStandIn(resource);
  }

  /** @type {(value: any) => any} */
  plain(value) {
    if (Object(value) !== value) return typeof value === "bigint" ? Number(value) : value;
    if (Array.isArray(value)) return value.map((item) => this.plain(item));
    if (typeOf(value)) return { $: this.of(value) };
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.plain(item)]));
  }

  /** @type {(value: any) => any} The reverse of `plain`. */
  real(value) {
    if (Object(value) !== value) return value ?? undefined;
    if (Array.isArray(value)) return value.map((item) => this.real(item));
    if ("$" in value) return this.objects.get(value.$);
    if ("$bytes" in value) return Uint8Array.from(value.$bytes);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.real(item)]));
  }

  frame() {
    const { steps, written, watched, clocked, backup } = this.recording;
    /** @type {Record<string, Record<number, unknown>>} */
    const { resources, views, outputs } = { resources: {}, views: {}, outputs: {} };
    for (const resource of [...written, ...watched]) {
      resources[this.of(resource)] = describeResource(resource);
      const end = backup.kept.get(resource)?.end;
      if (end && !clocked.has(resource)) outputs[this.of(resource)] = this.of(end);
    }
    for (const view of steps.flatMap(({ descriptor }) => attachedViews(descriptor))) {
      const { texture, descriptor } = viewNotes.get(view) ?? { texture: view, descriptor: {} };
      const { format = texture.format, baseMipLevel = 0, baseArrayLayer = 0 } = descriptor;
      const place = { level: Math.trunc(baseMipLevel), layer: Math.trunc(baseArrayLayer) };
      views[this.of(view)] = { texture: this.of(texture), format, ...place };
    }
    const owners = new Owners();
    const plainSteps = steps.map(({ storage, timeMs: _, calls, ...step }) => ({
      ...this.plain({ ...step, calls: calls.map((call) => call.slice(0, 2)) }),
      owners: calls.flatMap(([, , cause]) => (cause ? owners.indexOf(cause) : [])),
      storage: [...storage].map((resource) => this.of(resource)),
    }));
    const { pipelines, boundBytes: bound_bytes, labels } = this;
    const frame = { steps: plainSteps, resources, views, outputs, pipelines, bound_bytes };
    Object.assign(frame, owners.toMessage(), { labels, unnamed: unnamedEngines() });
    return { ...frame, watched: watched.map((resource) => this.of(resource)) };
  }
}

/** @param {GPUBuffer | GPUTexture} resource */
export function describeResource(resource) {
  const { usage } = resource;
  const label = resource.label || (asked.get(resource)?.canvas ? "the canvas" : "");
  if (isBuffer(resource)) return { label, usage, width: resource.size };
  const { width, height, format, dimension } = resource;
  const { depthOrArrayLayers: layers, mipLevelCount: levels, sampleCount: samples } = resource;
  return { label, usage, width, height, layers, format, levels, samples, dimension };
}

/**
 * @param {any} view Or a texture that stands for its own view.
 * @returns {object | undefined} As in `DescribeObject`.
 */
export function describeView(view) {
  const { texture, descriptor } = viewNotes.get(view) ?? { texture: view, descriptor: {} };
  if (typeOf(texture) !== "GPUTexture") return undefined;
  const box = asked.get(texture)?.element?.getBoundingClientRect?.();
  const shown = box && [box.width, box.height].map((side) => Math.round(side * devicePixelRatio));
  return { texture, descriptor, resource: describeResource(texture), shown };
}
