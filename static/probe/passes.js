// Follows the page's command encoders: which passes each holds, and what is in them.

import { after, hook, hookWhileTiming, isSequence } from "./hooks.js";
import { bundleRecords, DRAW_METHODS, notePipeline, targetOf } from "./objects.js";
import { borrowQueries, pageQuerySets } from "./page-queries.js";
import { Unsaved } from "./queries.js";
import { state } from "./state.js";

/** @import { Wrap } from "./hooks.js" */
/** @import { Pipeline, Target } from "./objects.js" */
/** @import { QuerySetRecord, Saved } from "./queries.js" */
/** @import { Timer } from "./timer.js" */

/**
 * @typedef {object} Attachment
 * @property {Target | undefined} target
 * @property {Target | undefined} resolve
 * @property {string} load
 * @property {string} store
 * @property {boolean} depth
 */

export class Pass {
  /** @type {GPUObjectBase | undefined} The pass encoder, whose label may be set at any time. */
  encoder = undefined;
  /** @type {Attachment[]} */
  attachments = [];
  /** @type {Pipeline[]} */
  pipelines = [];
  /** Draws, or dispatches. */
  calls = 0;
  /** Vertices times instances of the last direct draw. */
  vertices = Infinity;
  /** The outermost debug groups inside the pass: how many, and the last one's label. */
  innerGroups = 0;
  innerGroup = "";
  innerDepth = 0;
  /** @type {QuerySetRecord | undefined} */
  queries = undefined;
  begin = 0;
  end = 0;
  /** @type {Saved | undefined} */
  saved = undefined;
  beginAt = 0;
  endAt = 0;
  beginNs = 0n;
  endNs = 0n;
  /** Why it has no time, as a `LostReason`. */
  untimed = "";

  /**
   * @param {boolean} compute
   * @param {Encoding} encoding
   */
  constructor(compute, encoding) {
    this.compute = compute;
    this.regions = encoding.regions;
    this.commandEncoder = encoding.encoder;
  }
}

/** One command encoder, and then the command buffer that it became. */
export class Encoding {
  epoch = state.epoch;
  /** @type {Pass[]} */
  passes = [];
  /** @type {string[]} Open debug groups. Replaced on each change, so passes can share it. */
  regions = [];
  /** @type {number[]} The key of every query that it writes. */
  written = [];
  /** @type {Unsaved | undefined} Made only if it has a second pass. */
  unsaved = undefined;

  /**
   * @param {Timer} timer
   * @param {GPUCommandEncoder} encoder
   */
  constructor(timer, encoder) {
    this.timer = timer;
    this.encoder = encoder;
  }

  /** @param {number[]} keys Queries that the next command writes. */
  willWrite(keys) {
    if (this.passes.length && !this.unsaved) {
      this.unsaved = new Unsaved();
      if (!this.passes[0].untimed) this.unsaved.add(this.passes[0]);
    }
    if (this.unsaved?.threatenedBy(keys)) this.unsaved.save(this.encoder, this.timer.earlyBuffers);
    this.written.push(...keys);
  }

  /** @param {Pass} pass */
  add(pass) {
    this.passes.push(pass);
    if (!pass.untimed) this.unsaved?.add(pass);
  }
}

/** @type {WeakMap<object, Encoding>} By command encoder, and then by command buffer. */
export const encodings = new WeakMap();
/** @type {WeakMap<object, Pass>} */
const passesByEncoder = new WeakMap();
/** @type {Pass | undefined} Nearly every command is for the pass that began last. */
let latestPass;

/**
 * @param {(pass: Pass, args: any[]) => void} observe
 * @returns {Wrap}
 */
function inPass(observe) {
  return after((encoder, args) => {
    const pass = latestPass?.encoder === encoder ? latestPass : passesByEncoder.get(encoder);
    if (pass) observe(pass, args);
  });
}

/**
 * @param {Pass} pass
 * @param {any} colors
 * @param {any} depth
 */
function readAttachments(pass, colors, depth) {
  for (const color of colors) {
    if (!color) continue;
    const { view, resolveTarget, loadOp, storeOp } = color;
    const resolve = resolveTarget && targetOf(resolveTarget);
    const [load, store] = [String(loadOp), String(storeOp)];
    pass.attachments.push({ target: targetOf(view), resolve, load, store, depth: false });
  }
  if (!depth) return;
  const load = String(depth.depthLoadOp ?? depth.stencilLoadOp ?? "");
  const store = String(depth.depthStoreOp ?? depth.stencilStoreOp ?? "");
  const target = targetOf(depth.view);
  pass.attachments.push({ target, resolve: undefined, load, store, depth: true });
}

/**
 * Stands in for the page's descriptor, which is never changed or copied: it may be frozen, have
 * getters, or have members that WebGPU gains later. The browser reads each member through here.
 * @type {ProxyHandler<{descriptor: any, writes: any, colors: any, depth: any}>}
 */
const STAND_IN = {
  get(seen, key) {
    if (key === "timestampWrites") return seen.writes;
    const value = seen.descriptor?.[key];
    if (key === "depthStencilAttachment") seen.depth = value;
    if (key !== "colorAttachments") return value;
    // A generator can be read only once.
    return (seen.colors = Array.isArray(value) || !isSequence(value) ? value : Array.from(value));
  },
};

/**
 * @param {boolean} compute
 * @returns {Wrap}
 */
function beginPass(compute) {
  return (original) =>
    function (...args) {
      const encoding = encodings.get(this);
      const descriptor = args[0];
      const usable = descriptor == null ? compute : Object(descriptor) === descriptor;
      if (encoding?.epoch !== state.epoch || !usable) return original.apply(this, args);
      const seen = { descriptor, writes: descriptor?.timestampWrites, colors: [], depth: null };
      const pass = new Pass(compute, encoding);
      try {
        if (seen.writes === undefined) {
          const writes = encoding.timer.ring.assign(pass);
          const key = /** @type {QuerySetRecord} */ (pass.queries).firstKey + pass.begin;
          encoding.willWrite([key, key + 1]);
          seen.writes = writes;
        } else {
          const { writes, keys } = borrowQueries(pass, encoding.timer.device, seen.writes);
          encoding.willWrite(keys);
          seen.writes = writes;
        }
      } catch (error) {
        state.fail(error);
      }
      const encoder = original.call(this, new Proxy(seen, STAND_IN));
      try {
        pass.encoder = encoder;
        readAttachments(pass, seen.colors, seen.depth);
        encoding.add(pass);
        passesByEncoder.set(encoder, (latestPass = pass));
      } catch (error) {
        state.fail(error);
      }
      return encoder;
    };
}

function watchCommandEncoders() {
  const prototype = GPUCommandEncoder.prototype;
  /** @type {(name: string, observe: (encoding: Encoding, args: any[], result: any) => void) => void} */
  const watch = (name, observe) =>
    hookWhileTiming(
      prototype,
      name,
      after((encoder, args, result) => {
        const encoding = encodings.get(encoder);
        if (encoding) observe(encoding, args, result);
      }),
    );
  hookWhileTiming(prototype, "beginRenderPass", beginPass(false));
  hookWhileTiming(prototype, "beginComputePass", beginPass(true));
  watch("pushDebugGroup", (encoding, args) => {
    encoding.regions = [...encoding.regions, String(args[0])];
  });
  watch("popDebugGroup", (encoding) => {
    encoding.regions = encoding.regions.slice(0, -1);
  });
  watch("finish", (encoding, _args, buffer) => {
    encodings.delete(encoding.encoder);
    encodings.set(buffer, encoding);
  });
  // WebGPU removed this call, but a browser flag brings it back.
  hook(prototype, "writeTimestamp", (original) => function (...args) {
    const queries = pageQuerySets.get(args[0]);
    try {
      if (queries) encodings.get(this)?.willWrite([queries.firstKey + args[1]]);
    } catch (error) {
      state.fail(error);
    }
    return original.apply(this, args);
  });
}

function watchPassEncoders() {
  const render = GPURenderPassEncoder.prototype;
  const compute = GPUComputePassEncoder.prototype;
  const countCall = inPass((pass) => pass.calls++);
  const countDraw = inPass((pass, args) => {
    pass.calls++;
    pass.vertices = Number(args[0]) * Number(args[1] ?? 1);
  });
  for (const name of DRAW_METHODS) {
    hookWhileTiming(render, name, name.endsWith("Indirect") ? countCall : countDraw);
  }
  hookWhileTiming(compute, "dispatchWorkgroups", countCall);
  hookWhileTiming(compute, "dispatchWorkgroupsIndirect", countCall);
  const countBundles = inPass((pass, args) => {
    for (const bundle of args[0]) {
      const record = bundleRecords.get(bundle);
      pass.calls += record?.draws ?? 0;
      for (const pipeline of record?.pipelines ?? []) notePipeline(pass.pipelines, pipeline);
    }
  });
  hookWhileTiming(render, "executeBundles", (original) => {
    const counted = countBundles(original);
    return function (...args) {
      if (!Array.isArray(args[0]) && isSequence(args[0])) args[0] = Array.from(args[0]);
      return counted.apply(this, args);
    };
  });
  const setPipeline = inPass((pass, args) => notePipeline(pass.pipelines, args[0]));
  const pushGroup = inPass((pass, args) => {
    if (pass.innerDepth++) return;
    pass.innerGroups++;
    pass.innerGroup = String(args[0]);
  });
  for (const prototype of [render, compute]) {
    hookWhileTiming(prototype, "setPipeline", setPipeline);
    hookWhileTiming(prototype, "pushDebugGroup", pushGroup);
    hookWhileTiming(prototype, "popDebugGroup", inPass((pass) => pass.innerDepth--));
  }
}

export function watchPasses() {
  watchCommandEncoders();
  watchPassEncoders();
}
