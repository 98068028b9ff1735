// One try at recording a frame: its steps in the order of the queue, and what they found.

import { now } from "../core/state.js";
import { Keeper } from "./keeper.js";
import { attempt, raw, typeOf } from "./raw.js";
import { resourceOf, Touches } from "./touches.js";
import { asked, BUFFER, copyEnds, isBuffer } from "./usages.js";

/** @import { Frame } from "../timing/frame.js" */
/** @import { Step } from "./commands.js" */
/** @import { Rules } from "./keeper.js" */
/** @import { Resource } from "./usages.js" */

/** @type {WeakMap<object, GPUExternalTextureDescriptor>} */
export const externalSources = new WeakMap();

/** @type {(resource: any) => boolean} */
const isMappable = (resource) => isBuffer(resource) && Boolean(resource.usage & BUFFER.MAPPED);

/** @type {(call: Step["calls"][0]) => boolean} */
export const isDispatch = ([name]) => name.startsWith("dispatch");

export class Take {
  /** @type {(Step & {storage: Set<Resource>, timeMs: number})[]} */
  steps = [];
  /** @type {Set<Frame>} The probe's, which name the passes: one, or one for each submit. */
  frames = new Set();
  /** @type {Set<object>} */
  used = new Set();
  /** @type {Set<Resource>} */
  written = new Set();
  /** @type {Set<Resource>} Destroyed by the page, and kept until the replay is over. */
  doomed = new Set();
  /** @type {Set<Resource>} They hold the page's own timestamps, which no replay can write again. */
  clocked = new Set();
  /** @type {Map<object, {frame: VideoFrame, twin: GPUExternalTexture}>} */
  videos = new Map();
  /** @type {Promise<string>[]} */
  outcomes = [];
  /** Why it cannot be replayed. */
  spoiled = "";
  /** How much it would have had to copy, if that is too much. */
  excessBytes = 0;
  dispatches = 0;

  /**
   * @param {GPUDevice} device
   * @param {Rules} rules
   */
  constructor(device, rules) {
    this.device = device;
    this.keeper = new Keeper(device, rules);
  }

  get passes() {
    return this.steps.filter((step) => step.descriptor).length;
  }

  /**
   * An upload to a buffer that the frame has not used yet might as well have come before the frame.
   * Leaving it out spares a copy of the weights, where a model is loaded and at once run.
   * @param {any} destination
   */
  needsUploadTo(destination) {
    return !isBuffer(destination) || this.used.has(destination);
  }

  /** @param {() => void} work It neither throws nor shows in the page's error scopes. */
  quietly(work) {
    if (this.spoiled) return;
    const outcome = attempt(this.device, () => {
      try {
        work();
      } catch (/** @type {any} */ error) {
        this.spoiled = String(error.message);
        this.excessBytes = error.bytes ?? 0;
      }
    });
    this.outcomes.push(outcome);
  }

  /**
   * Call before the work goes to the queue.
   * @param {Step[]} steps
   * @returns {() => void} Call after it.
   */
  add(steps) {
    /** @type {Set<Resource>} */
    const canvases = new Set();
    this.quietly(() => {
      for (const step of this.replayableOf(steps)) {
        const { used, written, storage } = new Touches(step);
        for (const resource of /** @type {Set<any>} */ (used)) {
          this.used.add(resource);
          if (asked.get(resource)?.canvas) canvases.add(resource);
          if (typeOf(resource) === "GPUExternalTexture") this.keepVideo(resource);
        }
        for (const resource of [...written, ...canvases]) {
          this.keeper.keep(resource);
          this.written.add(resource);
        }
        this.dispatches += step.calls.filter(isDispatch).length;
        this.steps.push({ ...step, storage, timeMs: now() });
      }
    });
    return () => void (canvases.size && this.quietly(() => this.keeper.saveEnds(canvases)));
  }

  /**
   * For a write whose source may be gone by the replay, such as an image.
   * @param {Resource} texture
   * @returns {() => void} Call after the write.
   */
  addResultOf(texture) {
    this.quietly(() => this.keeper.keep(texture));
    return () =>
      this.quietly(() => {
        const calls = this.keeper.copying(this.keeper.copyOf(texture), texture);
        this.add([{ on: "encoder", calls }])();
      });
  }

  /** The page's frame is over. */
  finish() {
    const lasting = [...this.written].filter((resource) => !asked.get(resource)?.canvas);
    this.quietly(() => this.keeper.saveEnds(lasting));
  }

  /** @param {Step[]} steps Work with a destroyed object has to fail, as it would have. */
  failIfDoomed(steps) {
    for (const step of this.doomed.size ? steps : []) {
      for (const resource of /** @type {Set<any>} */ (new Touches(step).used)) {
        if (!this.doomed.delete(resource)) continue;
        raw(resource, "destroy");
        this.spoiled = "it uses a buffer or texture that it has destroyed";
      }
    }
  }

  free() {
    this.keeper.free();
    for (const resource of this.doomed) raw(resource, "destroy");
    for (const { frame } of this.videos.values()) frame.close();
  }

  /** @param {GPUExternalTexture} texture It expires, but one made from a frame of our own lasts. */
  keepVideo(texture) {
    const descriptor = externalSources.get(texture);
    if (!descriptor || this.videos.has(texture)) return;
    const frame = new VideoFrame(descriptor.source);
    const twin = raw(this.device, "importExternalTexture", { ...descriptor, source: frame });
    this.videos.set(texture, { frame, twin });
  }

  /** @param {Step[]} steps One at a time, since each depends on what those before it have used. */
  *replayableOf(steps) {
    for (const step of steps) yield* this.replayable(step);
  }

  /**
   * @param {Step} step
   * @returns {Step[]} What replay does in its place.
   */
  replayable(step) {
    if (step.descriptor) return [step];
    const calls = [];
    for (let [name, args] of step.calls) {
      const [source, destination] = copyEnds(name, args);
      if (destination === undefined) throw new Error(`replay does not know ${name}()`);
      // What the page reads back, and its own timestamps, are no part of what the frame draws.
      if (isMappable(resourceOf(args[destination]))) continue;
      const from = source === undefined ? undefined : resourceOf(args[source]);
      const stamps = name === "resolveQuerySet" && args[0].type === "timestamp";
      if (stamps || this.clocked.has(from)) this.clocked.add(resourceOf(args[destination]));
      if (stamps) continue;
      // The page will map its staging buffer again.
      if (isMappable(from)) {
        if (!this.needsUploadTo(resourceOf(args[destination]))) continue;
        const copy = this.keeper.copyOf(from);
        args = [isBuffer(args[0]) ? copy : { ...args[0], buffer: copy }, ...args.slice(1)];
      }
      for (const value of args) if (value instanceof Uint8Array) this.keeper.charge(value.length);
      calls.push(/** @type {Step["calls"][0]} */ ([name, args]));
    }
    return calls.length ? [{ ...step, calls }] : [];
  }
}
