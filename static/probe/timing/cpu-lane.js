// Pipeline creation, uploads and readbacks: the calls that explain most hitches.

import { guarded, hook, whileTiming } from "../core/hooks.js";
import { shortened } from "../naming/labels.js";
import { usageLogs } from "../usage/log.js";
import { now, state } from "../core/state.js";

/**
 * @typedef {object} CpuEvent
 * @property {string} kind
 * @property {string} name
 * @property {number} start_ms
 * @property {number} duration_ms
 * @property {number} size_bytes
 * @property {number} count
 */

const MOST_EVENTS_IN_A_FRAME = 64;
/** A longer upload gets an event of its own, under its destination's label. */
const SMALL_UPLOAD_MS = 0.5;
const SMALL_UPLOAD_BYTES = 256 * 1024;

/** The events of one frame. Small uploads share one event, as does each kind's overflow. */
export class CpuLane {
  /** @type {CpuEvent[]} */
  events = [];
  /** @type {Record<string, CpuEvent | undefined>} */
  shared = {};

  /** @type {(kind: string, name: string, startMs: number, ms: number, bytes: number) => void} */
  add(kind, name, startMs, ms, bytes) {
    const own = name && this.events.length < MOST_EVENTS_IN_A_FRAME;
    let event = own ? undefined : this.shared[kind];
    if (!event) {
      const title = own ? shortened(name) : `${kind}s`;
      event = { kind, name: title, start_ms: startMs, duration_ms: 0, size_bytes: 0, count: 0 };
      this.events.push(event);
      if (!own) this.shared[kind] = event;
    }
    event.duration_ms += ms;
    event.size_bytes += bytes;
    event.count++;
  }

  /** The events so far. The next ones belong to another frame. */
  take() {
    const { events } = this;
    this.events = [];
    this.shared = {};
    return events;
  }
}

/** @type {(method: string, object: any) => string} */
const titled = (method, object) => `${method} ${object?.label ?? ""}`.trim();

/** @type {(value: unknown) => number} */
const byteCount = (value) => Math.max(0, Math.trunc(Number(value)) || 0);

/**
 * For each upload call: its destination and its size in bytes, from its arguments.
 * @type {Record<string, [(args: any[]) => unknown, (args: any[]) => number]>}
 */
const UPLOADS = {
  writeBuffer: [
    (args) => args[0],
    (args) => {
      const unit = args[2].BYTES_PER_ELEMENT ?? 1;
      return args[4] === undefined ? args[2].byteLength - (args[3] ?? 0) * unit : args[4] * unit;
    },
  ],
  writeTexture: [(args) => args[0].texture, (args) => args[1].byteLength - (args[2]?.offset ?? 0)],
  copyExternalImageToTexture: [(args) => args[1].texture, () => 0],
};

/** @param {CpuLane["add"]} note */
export function watchCpuWork(note) {
  /**
   * @param {(self: any, args: any[], result: any, startMs: number, ms: number) => void} observe
   * @returns {import("../core/hooks.js").Wrap}
   */
  const timed = (observe) => (original) =>
    function (...args) {
      if (!state.timing) return original.apply(this, args);
      const startMs = now();
      const result = original.apply(this, args);
      try {
        observe(this, args, result, startMs, now() - startMs);
      } catch (error) {
        state.fail(error);
      }
      return result;
    };

  /** @type {(method: string) => import("../core/hooks.js").Wrap} */
  const awaited = (method) => (original) =>
    function (...args) {
      if (!state.timing) return original.apply(this, args);
      const startMs = now();
      const promise = original.apply(this, args);
      const name = guarded(() => `${titled(method, args[0])} (wait)`) ?? "";
      return promise.then((/** @type {unknown} */ value) => {
        guarded(() => note("pipeline", name, startMs, now() - startMs, 0));
        return value;
      });
    };

  for (const [method, [destination, size]] of Object.entries(UPLOADS)) {
    const wrap = timed((queue, args, _result, startMs, ms) => {
      const bytes = byteCount(size(args));
      const log = method === "writeBuffer" && usageLogs.get(queue);
      if (log) log.uploadBytes += bytes;
      const small = ms < SMALL_UPLOAD_MS && bytes < SMALL_UPLOAD_BYTES;
      note("upload", small ? "" : titled(method, destination(args)), startMs, ms, bytes);
    });
    whileTiming.add(GPUQueue.prototype, method, wrap);
  }
  const createBuffer = timed((_device, _args, buffer, startMs, ms) => {
    if (buffer.mapState !== "mapped") return;
    const name = buffer.size < SMALL_UPLOAD_BYTES ? "" : titled("createBuffer", buffer);
    note("upload", name, startMs, ms, buffer.size);
  });
  // For good, and so below the hook that takes stacks, which leave out only what is below it.
  hook(GPUDevice.prototype, "createBuffer", createBuffer);

  for (const method of ["createShaderModule", "createRenderPipeline", "createComputePipeline"]) {
    const create = timed((_device, _args, object, startMs, ms) =>
      note("pipeline", titled(method, object), startMs, ms, 0),
    );
    hook(GPUDevice.prototype, method, create);
    hook(GPUDevice.prototype, `${method}Async`, awaited(`${method}Async`));
  }
}

/**
 * @param {CpuLane["add"]} note
 * @param {GPUBuffer} buffer
 * @param {any[]} args Of a `mapAsync` call that is about to be made.
 * @returns {(() => void) | undefined} To call when it has succeeded.
 */
export function timeMap(note, buffer, [mode, offset, size]) {
  if (mode !== GPUMapMode.READ) return undefined;
  const name = `${titled("mapAsync", buffer)} (wait)`;
  const bytes = byteCount(size ?? buffer.size - Number(offset ?? 0));
  const startMs = now();
  return () => note("readback", name, startMs, now() - startMs, bytes);
}
