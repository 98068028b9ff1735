// Makes a frame's logged calls again, in the order and the selection that Python asks for.

import { now } from "../../core/state.js";
import { attempt, raw, rawMethods, typeOf } from "../raw.js";
import { isMappable } from "../uploads.js";
import { isBuffer } from "../usages.js";

/** @import { Method } from "../../core/hooks.js" */
/** @import { Executor } from "../executor.js" */
/** @import { FrameRecording } from "../recording.js" */
/** @import { CallLog, Entry } from "./log.js" */

/**
 * @typedef {object} Action
 * @property {Method} method
 * @property {any} owner
 * @property {any[]} args
 * @property {[any, any][]} [users] For a creation: where later calls take what it makes.
 */

export class Reissuer {
  /** @type {Map<object, object>} */
  twins = new Map();
  /** Whether the page's own buffers may have got only some of their writes. */
  unsettled = false;

  /** @param {FrameRecording} recording */
  constructor(recording) {
    this.recording = recording;
    /** Only a frame that has a log is made again. */
    this.log = /** @type {CallLog} */ (recording.calls);
  }

  /**
   * @param {[string, number[]][]} parts
   * @param {Executor} executor
   * @returns {Action[]}
   */
  prepare(parts, executor) {
    /** @type {Map<object, [any, any][]>} */
    const remade = new Map();
    return parts.flatMap(([kind, numbers]) => {
      if (kind === "run") {
        const items = numbers.map((commandList) => [commandList, null, null]);
        return [{ method: executor.run, owner: executor, args: [items] }];
      }
      const entries = this.log.entries.slice(numbers[0], numbers[1]);
      return entries.flatMap((entry) => this.again(entry, remade));
    });
  }

  /** @type {(entry: Entry, remade: Map<object, [any, any][]>) => Action[]} */
  again({ method, owner, args, target }, remade) {
    const uploads = typeOf(owner) === "GPUQueue";
    // A closed bitmap or video frame has no size, and cannot be copied.
    const image = uploads ? args[0].source : undefined;
    if (image && (image.codedWidth ?? image.videoWidth ?? image.width) === 0) return [];
    const call = { method: rawMethods[typeOf(owner)][method], owner, args };
    /** @type {Action} */
    const action = withObjects(call, (object, holder, key) => {
      if (remade.get(object)?.push([holder, key])) return object;
      return uploads && object === target ? this.destination(target) : object;
    });
    if (!uploads) remade.set(target, (action.users = []));
    return [action];
  }

  /**
   * A write to a buffer that draws are reading may cost more, so those go to the page's own.
   * @param {any} resource
   */
  isWrittenInPlace(resource) {
    const { recording, log } = this;
    return isBuffer(resource) && recording.used.has(resource) && !log.overwritten.has(resource);
  }

  /** @param {any} resource */
  destination(resource) {
    if (this.isWrittenInPlace(resource)) return resource;
    if (!this.twins.has(resource)) {
      const { copier } = this.recording;
      copier.charge(copier.sizeOf(resource));
      this.twins.set(resource, copier.twin(resource, isMappable(resource) ? 0 : resource.usage));
    }
    return this.twins.get(resource);
  }

  /**
   * @param {Action[]} actions
   * @param {number} frames
   * @returns {Promise<[number[], number, string]>} As `CallTimes`.
   */
  async time(actions, frames) {
    const { device } = this.recording;
    const scriptMs = [];
    const outcomes = [];
    const startMs = now();
    this.unsettled ||= frames > 0;
    for (let frame = 0; frame < frames; frame++) {
      const fromMs = now();
      outcomes.push(attempt(device, () => perform(actions)));
      // The browser sends calls on only once the code has returned. No task of the page's runs yet.
      await undefined;
      scriptMs.push(now() - fromMs);
    }
    await raw(device.queue, "onSubmittedWorkDone");
    const totalMs = now() - startMs;
    return [scriptMs, totalMs, (await Promise.all(outcomes)).find(Boolean) ?? ""];
  }

  /** Leaves the page's buffers as its own frame did. */
  settle() {
    for (const { method, owner, args, target } of this.unsettled ? this.log.entries : []) {
      if (method === "writeBuffer" && this.isWrittenInPlace(target)) raw(owner, method, ...args);
    }
    this.unsettled = false;
  }
}

/**
 * A copy of plain data, in which `visit` has replaced each of WebGPU's objects.
 * @type {(value: any, visit: (object: any, holder: any, key: string) => any) => any}
 */
function withObjects(value, visit) {
  const copy = Array.isArray(value) ? [...value] : { ...value };
  for (const [key, item] of Object.entries(copy)) {
    const type = typeOf(item);
    if (type.startsWith("GPU")) copy[key] = visit(item, copy, key);
    else if (item && typeof item === "object" && !type) copy[key] = withObjects(item, visit);
  }
  return copy;
}

/** @param {Action[]} actions */
function perform(actions) {
  const owned = [];
  try {
    for (const { method, owner, args, users } of actions) {
      const made = method.apply(owner, args);
      if (!users) continue;
      for (const [holder, key] of users) holder[key] = made;
      if (made.destroy) owned.push(made);
      if (!args[0]?.mappedAtCreation) continue;
      new Uint8Array(raw(made, "getMappedRange")).fill(1);
      raw(made, "unmap");
    }
  } finally {
    for (const resource of owned) raw(resource, "destroy");
  }
}
