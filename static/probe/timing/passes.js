// Follows the page's command encoders: which passes each holds, and what is in them.

import { after, before, counting, guarded, hook, isSequence, whileTiming } from "../core/hooks.js";
import { native, scoped } from "../core/native.js";
import { Calls, countingDraws } from "../usage/calls.js";
import { bundleRecords, notePipeline, targetOf, topologyOf } from "../naming/objects.js";
import { writeMarker } from "./marker.js";
import { borrowQueries, pageQuerySets } from "./page-queries.js";
import { Unsaved } from "./queries.js";
import { state } from "../core/state.js";
import { BriefTags } from "../core/tags.js";

/** @import { Wrap } from "../core/hooks.js" */
/** @import { Pipeline, Target } from "../naming/objects.js" */
/** @import { QuerySetRecord, Saved } from "./queries.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Timer } from "./timer.js" */

/**
 * @typedef {object} Attachment
 * @property {Target | undefined} target
 * @property {Target | undefined} resolve
 * @property {string} load
 * @property {string} store
 * @property {boolean} depth
 */

/** A pass, or a series of copies between passes. */
export class Pass extends Calls {
  copies = false;
  /** The page has begun it, and has yet to end it. */
  open = false;
  /** @type {{label: string} | undefined} The pass encoder, whose label may be set at any time. */
  encoder;
  /** That label at the end of the frame; and the command encoder's, if the name needed it. */
  label = "";
  /** @type {string | undefined} */
  encoderLabel;
  /** @type {Attachment[]} */
  attachments = [];
  /** @type {Pipeline[]} */
  pipelines = [];
  /** Of its direct dispatches. */
  workgroups = 0;
  /** The outermost debug groups inside the pass: how many, and the last one's label. */
  innerGroups = 0;
  innerGroup = "";
  innerDepth = 0;
  /** @type {QuerySetRecord | undefined} */
  queries;
  begin = 0;
  end = 0;
  /** @type {Saved | undefined} */
  saved;
  beginAt = 0;
  endAt = 0;
  beginNs = 0n;
  endNs = 0n;
  /** @type {Frame | undefined} The frame that submitted it, until its timestamps are back. */
  unreadIn;
  /** Why it has no time, as a `LostReason`. */
  untimed = "";

  /**
   * @param {boolean} compute
   * @param {Encoding} encoding
   */
  constructor(compute, encoding) {
    super();
    this.compute = compute;
    this.regions = encoding.regions;
    /** @type {GPUCommandEncoder | undefined} */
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
  unsaved;
  /** @type {GPUBuffer[] | undefined} What it writes that the page can map and read. */
  filled;
  /** @type {GPUCommandBuffer | undefined} */
  buffer;
  /** @type {Pass | undefined} The series of copies whose closing marker is yet to be written. */
  copying;
  /** Since the last pass. */
  copiedBytes = 0;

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
    // Inside an open pass any command spoils the encoder, and the error has to quote the page's.
    if (this.unsaved?.threatenedBy(keys) && !this.passes.at(-1)?.open) {
      this.unsaved.save(this.encoder, this.timer.earlyBuffers);
    }
    for (const key of keys) this.written.push(key);
  }

  /**
   * Give a pass that is about to begin two of the probe's own queries.
   * @param {Pass} pass
   */
  assignQueries(pass) {
    const writes = this.timer.ring.assign(pass);
    this.willWrite([/** @type {QuerySetRecord} */ (pass.queries).firstKey + pass.begin]);
    return writes;
  }

  /** @param {string} label */
  beginCopies(label) {
    const pass = Object.assign(new Pass(false, this), { copies: true, label, encoder: { label } });
    this.assignQueries(pass);
    writeMarker(this.encoder, pass.queries, pass.begin);
    this.copying = pass;
  }

  /** Call before whatever ends a series of copies: a pass, a debug group, or the encoder's end. */
  endCopies() {
    const pass = this.copying;
    this.copiedBytes = 0;
    if (!pass) return;
    this.copying = undefined;
    writeMarker(this.encoder, pass.queries, pass.end);
    this.forgetEndedPass();
    this.add(pass);
  }

  /** Call when it begins a pass or is finished, which it can do only once its last has ended. */
  forgetEndedPass() {
    if (this.passes.length) passesByEncoder.delete(this.passes[this.passes.length - 1].encoder);
  }

  /** @param {Pass} pass */
  add(pass) {
    this.passes.push(pass);
    if (!pass.untimed) this.unsaved?.add(pass);
  }
}

/** @type {BriefTags<Encoding>} By command encoder, and then by command buffer. */
export const encodings = new BriefTags();
/** @type {BriefTags<Pass>} */
const passesByEncoder = new BriefTags();
const READ_MEMBERS = ["label", "timestampWrites", "colorAttachments", "depthStencilAttachment"];
/** @type {{compute: string[], render: string[]}} The members that the probe only passes on. */
const otherMembers = { compute: [], render: [] };
let membersLearned = false;

/**
 * Watch the browser read a descriptor of each kind, so that every member it knows is passed on,
 * those that WebGPU gains later too.
 * @param {GPUDevice} device
 */
export function learnPassMembers(device) {
  if (membersLearned) return;
  membersLearned = true;
  /** @type {(members: string[]) => object} */
  const spy = (members) => {
    /** @type {(target: object, key: string) => unknown} */
    const get = (_, key) => {
      if (!READ_MEMBERS.includes(key)) members.push(key);
      return key === "colorAttachments" ? [] : undefined;
    };
    return new Proxy({}, { get });
  };
  scoped(device, "validation", () => {
    const encoder = native.createCommandEncoder(device);
    native.beginComputePass(encoder, spy(otherMembers.compute));
    native.beginRenderPass(encoder, spy(otherMembers.render));
  });
}

/** @param {(pass: Pass, args: any[]) => void} observe */
const inPass = (observe) => after(observe, passesByEncoder);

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
    const load = String(loadOp);
    const store = String(storeOp);
    pass.attachments.push({ target: targetOf(view), resolve, load, store, depth: false });
  }
  if (!depth) return;
  const load = String(depth.depthLoadOp ?? depth.stencilLoadOp ?? "");
  const store = String(depth.depthStoreOp ?? depth.stencilStoreOp ?? "");
  const target = targetOf(depth.view);
  pass.attachments.push({ target, resolve: undefined, load, store, depth: true });
}

/**
 * The page's descriptor is never changed: it may be frozen, or be used again.
 * @param {any} descriptor
 * @param {boolean} compute
 * @returns {any}
 */
function copyOf(descriptor, compute) {
  const { label, timestampWrites } = descriptor;
  /** @type {any} */
  let copy = { label, timestampWrites };
  if (!compute) {
    let { colorAttachments } = descriptor;
    // A generator can be read only once.
    if (!Array.isArray(colorAttachments) && isSequence(colorAttachments)) {
      colorAttachments = Array.from(colorAttachments);
    }
    const { depthStencilAttachment } = descriptor;
    copy = { label, timestampWrites, colorAttachments, depthStencilAttachment };
  }
  for (const member of compute ? otherMembers.compute : otherMembers.render) {
    const value = descriptor[member];
    if (value !== undefined) copy[member] = value;
  }
  return copy;
}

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
      const copy = copyOf(descriptor ?? {}, compute);
      const pass = new Pass(compute, encoding);
      try {
        encoding.endCopies();
        if (copy.timestampWrites === undefined) {
          copy.timestampWrites = encoding.assignQueries(pass);
        } else {
          const { writes, keys } = borrowQueries(pass, encoding.timer.device, copy.timestampWrites);
          encoding.willWrite(keys);
          copy.timestampWrites = writes;
        }
      } catch (error) {
        state.fail(error);
      }
      const encoder = original.call(this, copy);
      try {
        pass.encoder = encoder;
        pass.open = true;
        if (!compute) readAttachments(pass, copy.colorAttachments, copy.depthStencilAttachment);
        encoding.forgetEndedPass();
        encoding.add(pass);
        passesByEncoder.set(encoder, pass);
      } catch (error) {
        state.fail(error);
      }
      return encoder;
    };
}

function watchCommandEncoders() {
  const prototype = GPUCommandEncoder.prototype;
  /** @type {(name: string, observe: (encoding: Encoding, args: any[], result: any) => void) => void} */
  const watch = (name, observe) => whileTiming.add(prototype, name, after(observe, encodings));
  whileTiming.add(prototype, "beginRenderPass", beginPass(false));
  whileTiming.add(prototype, "beginComputePass", beginPass(true));
  watch("pushDebugGroup", (encoding, args) => {
    encoding.endCopies();
    encoding.regions = [...encoding.regions, String(args[0])];
  });
  watch("popDebugGroup", (encoding) => {
    encoding.endCopies();
    encoding.regions = encoding.regions.slice(0, -1);
  });
  whileTiming.add(
    prototype,
    "finish",
    (original) =>
      function (...args) {
        const encoding = encodings.get(this);
        if (encoding?.copying) guarded(() => encoding.endCopies());
        const buffer = original.apply(this, args);
        if (encoding) {
          encoding.forgetEndedPass();
          encodings.delete(this);
          encodings.set((encoding.buffer = buffer), encoding);
        }
        return buffer;
      },
  );
  // WebGPU removed this call, but a browser flag brings it back.
  const beforeWrite = before((encoder, [set, index]) => {
    const queries = pageQuerySets.get(set);
    if (queries) encodings.get(encoder)?.willWrite([queries.firstKey + index]);
  });
  hook(prototype, "writeTimestamp", beforeWrite);
}

function watchPassEncoders() {
  const render = GPURenderPassEncoder.prototype;
  const compute = GPUComputePassEncoder.prototype;
  const countCall = counting((pass) => pass.calls++, passesByEncoder);
  for (const [name, wrap] of countingDraws(passesByEncoder)) whileTiming.add(render, name, wrap);
  // With a buffer for the count, only the GPU knows how many it draws, so the call counts once.
  const countDraws = inPass((pass, args) => {
    pass.drawIndirect(args[3] ? 1 : args[2] >>> 0);
    if (!args[3]) return;
    pass.uncounted++;
    pass.mostUncounted += args[2] >>> 0;
  });
  whileTiming.add(render, "multiDrawIndirect", countDraws);
  whileTiming.add(render, "multiDrawIndexedIndirect", countDraws);
  const countDispatch = counting((pass, x, y, z) => {
    pass.calls++;
    pass.workgroups += Number(x) * Number(y ?? 1) * Number(z ?? 1) || 0;
  }, passesByEncoder);
  whileTiming.add(compute, "dispatchWorkgroups", countDispatch);
  whileTiming.add(compute, "dispatchWorkgroupsIndirect", countCall);
  const countBundles = inPass((pass, args) => {
    for (const bundle of args[0]) {
      const record = bundleRecords.get(bundle);
      if (record) pass.execute(record.counts);
      for (const pipeline of record?.pipelines ?? []) notePipeline(pass.pipelines, pipeline);
    }
  });
  whileTiming.add(render, "executeBundles", (original) => {
    const counted = countBundles(original);
    return function (...args) {
      if (!Array.isArray(args[0]) && isSequence(args[0])) args[0] = Array.from(args[0]);
      return counted.apply(this, args);
    };
  });
  const setPipeline = counting((pass, pipeline) => {
    notePipeline(pass.pipelines, pipeline);
    if (!pass.compute) pass.topology = topologyOf(pipeline);
  }, passesByEncoder);
  const pushGroup = inPass((pass, args) => {
    if (pass.innerDepth++) return;
    pass.innerGroups++;
    pass.innerGroup = String(args[0]);
  });
  const popGroup = inPass((pass) => pass.innerDepth--);
  // Behind a browser flag. Nothing can be saved inside a pass, so what this overwrites is lost.
  const writeInside = inPass((pass, [set, index]) => {
    const queries = pageQuerySets.get(set);
    const encoding = encodings.get(pass.commandEncoder);
    if (!queries || !encoding) return;
    encoding.written.push(queries.firstKey + index);
    for (const other of encoding.passes) {
      const overwritten =
        other.queries === queries && (other.begin === index || other.end === index);
      if (overwritten && !other.saved) other.untimed = "own_queries";
    }
  });
  const end = counting((pass) => (pass.open = false), passesByEncoder);
  for (const prototype of [render, compute]) {
    whileTiming.add(prototype, "end", end);
    whileTiming.add(prototype, "writeTimestamp", writeInside);
    whileTiming.add(prototype, "setPipeline", setPipeline);
    whileTiming.add(prototype, "pushDebugGroup", pushGroup);
    whileTiming.add(prototype, "popDebugGroup", popGroup);
  }
}

export function watchPasses() {
  watchCommandEncoders();
  watchPassEncoders();
}
