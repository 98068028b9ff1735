// Pipeline creation, uploads and readbacks: the calls that explain most hitches.

import { forward, guarded, hook, whileTiming } from "../core/hooks.js";
import { shortened } from "../naming/labels.js";
import { usageLogs } from "../usage/log.js";
import { now, state } from "../core/state.js";

/** @import { Wrap } from "../core/hooks.js" */

/** @typedef {WeakMap<object, import("./stream.js").Stream>} Streams By device, and by its queue. */

/**
 * @typedef {object} CpuEvent
 * @property {string} kind
 * @property {string} name
 * @property {number} start_ms
 * @property {number} duration_ms
 * @property {number} size_bytes
 * @property {number} count
 * @property {boolean} [timed]
 */

const MOST_EVENTS_IN_A_FRAME = 64;
/** A longer upload gets an event of its own, under its destination's label. */
const SMALL_UPLOAD_MS = 0.5;
const SMALL_UPLOAD_BYTES = 256 * 1024;
/** Reading the clock around a `writeBuffer` of less would cost as much as the call. */
const LEAST_TIMED_WRITE_BYTES = 16 * 1024;

/** @type {(data: any, start?: any, count?: any) => number} From `writeBuffer`'s last arguments. */
function writtenBytes(data, start = 0, count) {
  const unit = data?.BYTES_PER_ELEMENT ?? 1;
  return Math.trunc(count === undefined ? data?.byteLength / unit - Math.trunc(start) : count) * unit;
}

/** The events of one frame. Small uploads share one event, as does each kind's overflow. */
export class CpuLane {
  /** @type {CpuEvent[]} */
  events = [];
  /** @type {Record<string, CpuEvent | undefined>} */
  shared = {};
  /** @type {CpuEvent | undefined} Stands for the writes that are counted and not timed. */
  writes;

  /** @type {(kind: string, name: string, startMs: number, ms: number, bytes: number) => void} */
  add(kind, name, startMs, ms, bytes) {
    const own = name && this.events.length < MOST_EVENTS_IN_A_FRAME;
    const event = own
      ? this.begin(kind, shortened(name), startMs)
      : (this.shared[kind] ??= this.begin(kind, `${kind}s`, startMs));
    event.duration_ms += ms;
    event.size_bytes += bytes;
    event.count++;
  }

  /** @type {(kind: string, name: string, startMs: number, timed?: boolean) => CpuEvent} */
  begin(kind, name, startMs, timed) {
    const event = { kind, name, start_ms: startMs, duration_ms: 0, size_bytes: 0, count: 0, timed };
    this.events.push(event);
    return event;
  }

  /** The events so far. The next ones belong to another frame. */
  take() {
    const { events } = this;
    this.events = [];
    this.shared = {};
    this.writes = undefined;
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
  writeBuffer: [(args) => args[0], (args) => writtenBytes(args[2], args[3], args[4])],
  writeTexture: [(args) => args[0].texture, (args) => args[1].byteLength - (args[2]?.offset ?? 0)],
  copyExternalImageToTexture: [(args) => args[1].texture, () => 0],
};

/**
 * Counts a small `writeBuffer` without reading the clock. A frame may make thousands.
 * @param {Streams} streams
 * @param {Wrap} timed For the large writes, and for odd arguments.
 * @returns {Wrap}
 */
const countingSmallWrites = (streams, timed) => (original) => {
  const timedWrite = timed(original);
  return function (buffer, offset, data, start = 0, count) {
    const stream = state.timing && streams.get(this);
    const plain = typeof start === "number" && typeof (count ?? 0) === "number";
    const bytes = plain ? writtenBytes(data, start, count) : NaN;
    if (!stream || !(bytes < LEAST_TIMED_WRITE_BYTES)) {
      return timedWrite.apply(this, /** @type {any} */ (arguments));
    }
    forward(original, this, arguments.length, buffer, offset, data, start, count);
    const event = (stream.lane.writes ??= stream.lane.begin("upload", "small writes", now(), false));
    event.size_bytes += bytes;
    event.count++;
    stream.usage.uploadBytes += bytes;
  };
};

/**
 * @param {Streams} streams
 * @param {CpuLane["add"]} note
 */
export function watchCpuWork(streams, note) {
  /**
   * @param {(self: any, args: any[], result: any, startMs: number, ms: number) => void} observe
   * @returns {Wrap}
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

  /** @type {(method: string) => Wrap} */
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
    whileTiming.add(GPUQueue.prototype, method, method === "writeBuffer" ? countingSmallWrites(streams, wrap) : wrap);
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
