// One try at recording a frame: its steps in the order of the queue, and what they found.

import { now } from "../core/state.js";
import { Copier, pasting } from "./copier.js";
import { ResourceBackup } from "./backup.js";
import { Occlusion } from "./occlusion.js";
import { attempt, raw, typeOf } from "./raw.js";
import { isStorage, Touches } from "./touches.js";
import { endsOf, fromOwnCopy, isMappable, withoutEarlyUploads } from "./uploads.js";
import { asked } from "./usages.js";
import { refuseLayers } from "./webxr.js";

/** @import { Frame } from "../timing/frame.js" */
/** @import { Step } from "./commands.js" */
/** @import { Region } from "./copier.js" */
/** @import { Rules } from "./backup.js" */
/** @import { Resource } from "./usages.js" */

/** @type {WeakMap<object, GPUExternalTextureDescriptor>} */
export const externalSources = new WeakMap();

/** @type {(call: Step["calls"][0]) => boolean} */
export const isDispatch = ([name]) => name.startsWith("dispatch");

export class FrameRecording {
  /** @type {(Step & {storage: Set<Resource>, timeMs: number})[]} */
  steps = [];
  /** @type {Set<Frame>} The probe's, which name the passes: one, or one for each submit. */
  frames = new Set();
  /** @type {Set<object>} */
  used = new Set();
  /** @type {Set<Resource>} */
  written = new Set();
  /** @type {Resource[]} Storage that it seems only to read. Verification checks that. */
  watched = [];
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
  /** @type {import("./calls/log.js").CallLog | undefined} Only if Python has asked for one. */
  calls = undefined;

  /**
   * @param {GPUDevice} device
   * @param {Rules} rules
   */
  constructor(device, rules) {
    this.device = device;
    this.copier = new Copier(device, rules);
    this.backup = new ResourceBackup(this.copier);
    this.occlusion = new Occlusion(this.copier);
  }

  get passes() {
    return this.steps.filter((step) => step.descriptor).length;
  }

  get animated() {
    return [...this.frames].some((frame) => frame.animation);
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
      for (const given of withoutEarlyUploads(steps, this.used)) {
        const step = this.replayable(given);
        if (!step) continue;
        const { used, written, storage, incomplete } = new Touches(step);
        refuseLayers(used, step);
        if (incomplete) throw new Error("it uses a bind group or view that the probe did not see");
        for (const resource of /** @type {Set<any>} */ (used)) {
          this.used.add(resource);
          if (asked.get(resource)?.canvas) canvases.add(resource);
          if (typeOf(resource) === "GPUExternalTexture") this.keepVideo(resource);
        }
        for (const resource of [...written, ...canvases]) {
          this.backup.keep(resource);
          this.written.add(resource);
        }
        this.dispatches += step.calls.filter(isDispatch).length;
        this.steps.push({ ...step, storage, timeMs: now() });
      }
    });
    return () => void (canvases.size && this.quietly(() => this.backup.saveEnds(canvases)));
  }

  /**
   * Call before an upload to a texture. It is replayed as a copy of what it left in its region,
   * since its source, such as an image, may be gone by then.
   * @param {Region} region
   * @returns {() => void} Call after it.
   */
  addUpload(region) {
    const [{ copier, backup }, { texture }] = [this, region];
    /** @type {((after: GPUTexture) => void) | undefined} */
    let record;
    this.quietly(() => {
      if (!copier.canCopy(texture) || region.size.includes(0)) return;
      const whole = backup.kept.has(texture) || isStorage(texture);
      if (whole) backup.keep(texture);
      const before = whole ? undefined : copier.copyOfRegion(region);
      record = (after) => {
        const step = { on: "encoder", calls: [pasting(after, region)] };
        if (!before) return this.add([step])();
        backup.keepPatch({ region, before, after });
        this.steps.push({ ...step, storage: new Set(), timeMs: now() });
      };
    });
    return () => this.quietly(() => record?.(copier.copyOfRegion(region)));
  }

  /** The page's frame is over. */
  finish() {
    const lasting = [...this.written].filter((resource) => !asked.get(resource)?.canvas);
    const used = /** @type {Resource[]} */ ([...this.used]);
    // By usage alone, so that no mistake in reading a layout or a shader can hide a write.
    this.watched = used.filter((resource) => isStorage(resource) && !this.written.has(resource));
    this.quietly(() => {
      this.backup.saveEnds(lasting);
      this.backup.keepAsPrecaution(this.watched);
    });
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
    this.copier.free();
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

  /**
   * @param {Step} step A pass, or one call.
   * @returns {Step | undefined} What replay does in its place, if anything.
   */
  replayable(step) {
    if (step.descriptor) {
      this.occlusion.notePass(step);
      return step;
    }
    const [[name, args]] = step.calls;
    const [source, destination] = endsOf(step);
    if (!destination) throw new Error(`replay does not know ${name}()`);
    // What the page reads back, and its own timestamps, are no part of what the frame draws.
    if (isMappable(destination)) return undefined;
    // Replay could not undo this upload, so it finds the texture as the page's frame left it.
    if (!this.copier.canCopy(destination)) return undefined;
    const stamps = name === "resolveQuerySet" && args[0].type === "timestamp";
    if (stamps || this.clocked.has(source)) this.clocked.add(destination);
    if (stamps) return undefined;
    if (name === "resolveQuerySet") return { ...step, calls: this.occlusion.resolving(args) };
    if (isMappable(source)) return { ...step, calls: [fromOwnCopy(name, args, this.copier)] };
    for (const value of args) if (value instanceof Uint8Array) this.copier.charge(value.length);
    return step;
  }
}
