// Carries out the requests that `pyengine/protocol/replay.py` declares, on the page's device.

import { now } from "../core/state.js";
import { Reissuer } from "./calls/reissue.js";
import { descriptorOf } from "./catalog.js";
import { describeResource, describeView } from "./handles.js";
import { attempt, raw, rawMethods } from "./raw.js";
import { resourceOf, Touches } from "./touches.js";

/** @import { Call, Step } from "./commands.js" */
/** @import { Handles } from "./handles.js" */

/** @typedef {{on: string, descriptor: any, parts: [Call[], number, number][]}} CommandList */
/** @typedef {[number, number | null, number | null]} Item */

/** @type {Record<string, string>} */
const TARGET_TYPES = {
  beginRenderPass: "GPURenderPassEncoder",
  beginComputePass: "GPUComputePassEncoder",
  queue: "GPUQueue",
};
const FREED = ["createBuffer", "createTexture", "createQuerySet"];
const BASE64_CHUNK = 0x6000;

export class Executor {
  /** Whether the frame's resources hold replay's work, and not the page's. */
  borrowed = false;
  /** Whether the page has used its queue since the last request. */
  interrupted = false;
  /** @type {number[] | undefined} The command lists of the last `seek`. */
  place = undefined;

  /** @param {Handles} handles */
  constructor(handles) {
    this.handles = handles;
    this.objects = handles.objects;
    this.recording = handles.recording;
    this.reissuer = new Reissuer(this.recording);
  }

  /**
   * @param {[string, ...any[]][]} requests
   * @param {any} buffer
   * @param {number} size
   * @returns {Promise<{error: string} | {data: string, busy_ms: number, answers: unknown[]}>}
   */
  async exchange(requests, buffer, size) {
    if (this.recording.spoiled) return { error: `the page went on, and ${this.recording.spoiled}` };
    const startMs = now();
    /** @type {Promise<boolean> | undefined} */
    let mapping;
    /** @type {unknown[]} */
    const results = [];
    const outcome = attempt(this.recording.device, () => {
      for (const [operation, ...args] of requests) {
        results.push(/** @type {any} */ (this)[operation](...args));
      }
      buffer = this.handles.real(buffer);
      mapping =
        buffer &&
        raw(buffer, "mapAsync", GPUMapMode.READ, 0, size).then(
          () => true,
          () => false,
        );
    });
    const busy_ms = now() - startMs;
    const error = await outcome;
    if (error) return { error };
    const answers = await Promise.all(results.filter((result) => result !== undefined));
    if (!mapping) return { data: "", busy_ms, answers };
    if (!(await mapping)) return { error: "the device was lost or destroyed" };
    const data = base64(new Uint8Array(raw(buffer, "getMappedRange", 0, size)));
    raw(buffer, "unmap");
    return { data, busy_ms, answers };
  }

  /**
   * Holding a page's animation frames does not stop its timers and events. Their work gets the
   * page's own state, and replay finds its place again afterwards.
   * @param {Step[] | undefined} steps What the page is about to do, if that is known.
   */
  yieldTo(steps) {
    this.giveBack();
    this.interrupted = true;
    const { recording } = this;
    if (!steps) recording.spoiled ||= "it submitted work that was encoded before the replay";
    recording.quietly(() => {
      for (const { written } of (steps ?? []).map((step) => new Touches(step))) {
        for (const resource of written) {
          if (recording.used.has(resource)) recording.backup.keep(resource);
        }
      }
    });
  }

  giveBack() {
    if (this.borrowed) {
      attempt(this.recording.device, () => {
        this.reissuer.settle();
        this.recording.backup.giveBack();
      });
    }
    this.borrowed = false;
  }

  /** @type {(handle: number, owner: any, method: string, args: any[]) => void} */
  create(handle, owner, method, args) {
    const made = raw(this.handles.real(owner), method, ...this.handles.real(args));
    this.objects.set(handle, made);
    if (FREED.includes(method)) this.recording.copier.made.push(made);
  }

  /** @param {number} handle */
  describe(handle) {
    const object = this.handles.originals[handle];
    return this.handles.plain(descriptorOf(object) ?? describeView(object) ?? null);
  }

  /** @param {number} handle */
  keep(handle) {
    const resource = resourceOf(this.handles.originals[handle]);
    this.recording.backup.keep(resource);
    return [this.handles.of(resource), describeResource(resource)];
  }

  /** @type {(handle: number, code: string) => Promise<unknown>} */
  compile(handle, code) {
    const { device } = this.recording;
    attempt(device, () => this.objects.set(handle, raw(device, "createShaderModule", { code })));
    /** @type {Promise<GPUCompilationInfo>} */
    const info = raw(this.objects.get(handle), "getCompilationInfo");
    return info.then(({ messages }) => {
      const error = messages.find(({ type }) => type === "error");
      return error ? [error.message, error.lineNum, error.linePos] : null;
    });
  }

  /** @type {(handle: number, method: string, descriptor: any) => Promise<unknown>} */
  build(handle, method, descriptor) {
    return raw(this.recording.device, method, this.handles.real(descriptor)).then(
      (/** @type {object} */ pipeline) => (this.objects.set(handle, pipeline), null),
      (/** @type {Error} */ error) => [error.message],
    );
  }

  /** @param {number} handle */
  destroy(handle) {
    raw(this.objects.get(handle), "destroy");
  }

  /** @type {(handle: number, calls: Call[]) => void} */
  calls(handle, calls) {
    this.objects.set(handle, this.handles.real(calls));
  }

  /** @type {(handle: number, on: string, descriptor: any, calls: number, parts: any[]) => void} */
  define(handle, on, descriptor, calls, parts) {
    const listed = parts.map((part) =>
      typeof part[0] === "string"
        ? [[this.handles.real(part)], 0, 1]
        : [this.objects.get(calls), ...part],
    );
    this.objects.set(handle, {
      on,
      descriptor: this.handles.real(descriptor) ?? {},
      parts: listed,
    });
  }

  /** @param {number[]} commandLists */
  seek(commandLists) {
    this.borrow();
    this.place = commandLists;
    this.recording.backup.rewind();
    this.run(commandLists.map((commandList) => [commandList, null, null]));
  }

  /** @type {(items: Item[], querySet?: any) => void} */
  run(items, querySet) {
    if (this.borrow() && this.place) this.seek(this.place);
    const { device, copier } = this.recording;
    querySet = this.handles.real(querySet);
    /** @type {GPUCommandEncoder | undefined} */
    let encoder;
    const submit = () => {
      if (encoder) raw(device.queue, "submit", [raw(encoder, "finish")]);
      encoder = undefined;
    };
    for (const [handle, begin, end] of items) {
      /** @type {CommandList} */
      const { on, descriptor, parts } = this.objects.get(handle);
      if (on === "queue") submit();
      let target =
        on === "queue" ? device.queue : (encoder ??= raw(device, "createCommandEncoder"));
      if (on.startsWith("begin")) {
        const writes = {
          querySet,
          beginningOfPassWriteIndex: begin ?? undefined,
          endOfPassWriteIndex: end ?? undefined,
        };
        descriptor.timestampWrites = (begin ?? end) === null ? undefined : writes;
        target = raw(target, on, descriptor);
      }
      const methods = on === "encoder" ? copier.encoderMethods : rawMethods[TARGET_TYPES[on]];
      for (const [calls, start, stop] of parts) {
        for (let at = start; at < stop; at++) methods[calls[at][0]].apply(target, calls[at][1]);
      }
      methods.end?.call(target);
    }
    submit();
  }

  /** @type {(handle: number, size: number) => void} */
  filler(handle, size) {
    this.objects.set(handle, new Uint8Array(size).fill(1));
  }

  /** @type {(handle: number, descriptor: object, calls: Call[]) => void} */
  bundle(handle, descriptor, calls) {
    const { handles, recording } = this;
    const encoder = raw(recording.device, "createRenderBundleEncoder", handles.real(descriptor));
    for (const [method, args] of handles.real(calls)) raw(encoder, method, ...args);
    this.objects.set(handle, raw(encoder, "finish"));
  }

  /** @type {(handle: number, parts: [string, number[]][]) => void} */
  frame(handle, parts) {
    this.objects.set(handle, this.reissuer.prepare(parts, this));
  }

  /** @type {(handle: number, frames: number) => Promise<unknown>} */
  time(handle, frames) {
    this.borrow();
    return this.reissuer.time(this.objects.get(handle), frames);
  }

  /** @returns {boolean} Whether the page had worked since the last request. */
  borrow() {
    const { interrupted } = this;
    if (interrupted) this.recording.backup.saveLatest();
    this.interrupted = false;
    this.borrowed = true;
    return interrupted;
  }
}

/** @param {Uint8Array} bytes */
function base64(bytes) {
  let text = "";
  for (let at = 0; at < bytes.length; at += BASE64_CHUNK) {
    text += btoa(String.fromCharCode(...bytes.subarray(at, at + BASE64_CHUNK)));
  }
  return text;
}
