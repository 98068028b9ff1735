// Writes down what the page encodes: in bundles always, and in encoders while a frame is wanted.

import { after, before, forward, hook, isSequence } from "../core/hooks.js";
import { makeTag } from "../core/tags.js";
import { currentCause } from "../engines/owners.js";
import { noteBundled } from "./calls/bundles.js";
import { pickedDeeply } from "./catalog.js";
import { rawMethods } from "./raw.js";
import { refusingUnaskedCopies } from "./usages.js";

/** @import { Wrap } from "../core/hooks.js" */

/** @typedef {[string, any[], import("../engines/owners.js").Cause?]} Call A draw has a cause. */
/** @typedef {{on: string, calls: Call[], descriptor?: any}} Step As in `replay/frame.py`. */

/** Of every dictionary that an encoder or a queue takes. Reading them by name finds getters too. */
const MEMBERS = `label colorAttachments depthStencilAttachment occlusionQuerySet maxDrawCount view
  depthSlice resolveTarget clearValue loadOp storeOp depthClearValue depthLoadOp depthStoreOp
  depthReadOnly stencilClearValue stencilLoadOp stencilStoreOp stencilReadOnly r g b a texture
  mipLevel origin aspect buffer offset bytesPerRow rowsPerImage x y z width height
  depthOrArrayLayers`.split(/\s+/);
/** They change nothing that a frame draws. */
const LEFT_OUT = ["end", "finish", "insertDebugMarker", "writeTimestamp"];

/** How many replays want to know what is encoded. */
export const listeners = { count: 0 };
/** @type {ReturnType<typeof makeTag<Step[]>>} */
const stepsByEncoder = makeTag();
/**
 * Null for a buffer that the page encoded while nobody listened. The probe's own have no entry.
 * @type {ReturnType<typeof makeTag<Step[] | null>>}
 */
export const stepsByBuffer = makeTag();
/** @type {ReturnType<typeof makeTag<Call[]>>} By pass encoder, bundle encoder and bundle. */
const callsOf = makeTag();

/** @type {(value: any) => any} */
export const copied = (value) => pickedDeeply(value, MEMBERS);

/**
 * The part of `data` that a call takes. It may be a small part of a WebAssembly heap.
 * @param {any} data
 * @param {number} [start] In elements, as is `count`.
 * @param {number} [count]
 */
export function copiedBytes(data, start = 0, count) {
  const unit = data.BYTES_PER_ELEMENT ?? 1;
  const all = new Uint8Array(data.buffer ?? data, data.byteOffset ?? 0, data.byteLength);
  const from = Math.trunc(start) * unit;
  return all.slice(from, count === undefined ? undefined : from + Math.trunc(count) * unit);
}

/** @type {(name: string) => (calls: Call[], args: any[]) => void} */
function noteOf(name) {
  if (name === "executeBundles") {
    // Inlined, so that their draws can be timed one by one.
    return (calls, [bundles]) => {
      const start = calls.length;
      for (const bundle of bundles) for (const call of callsOf.get(bundle) ?? []) calls.push(call);
      noteBundled(calls, start);
    };
  }
  if (name === "setImmediates") {
    return (calls, [offset, data, start, count]) => {
      const bytes = copiedBytes(data, start, count);
      calls.push([name, [offset, bytes, 0, bytes.length]]);
    };
  }
  if (/^(draw|multiDraw|dispatch)/.test(name)) {
    return (calls, args) => {
      const cause = currentCause(`${name} ${args[0]}`, listeners.count > 0);
      calls.push([name, args.map((value) => copied(value)), cause]);
    };
  }
  return (calls, args) => {
    if (name === "setBindGroup" && args.length > 4) {
      args = [args[0], args[1], args[2].subarray(args[3], args[3] + args[4])];
    }
    calls.push([name, args.map((value) => copied(value))]);
  };
}

/** A generator can be read only once. */
const listLast = before((_self, args) => {
  const last = args.at(-1);
  if (isSequence(last) && !("length" in last)) args[args.length - 1] = Array.from(last);
});

/** Encoders whose calls are being written down. While there is none, no pass has a record. */
let unfinished = 0;

/**
 * A frame makes thousands of these calls, so between replays each goes straight to the browser.
 * The hook stays in, since a page may keep the method or wrap it.
 * @type {(wrap: Wrap) => Wrap}
 */
const whileRecording = (wrap) => (original) => {
  const recorded = wrap(original);
  return function (a, b, c, d, e) {
    const count = arguments.length;
    if (unfinished || count > 5) return recorded.apply(this, /** @type {any} */ (arguments));
    return forward(original, this, count, a, b, c, d, e);
  };
};

export function watchCommands() {
  const device = GPUDevice.prototype;
  const encoder = GPUCommandEncoder.prototype;
  const begin = after((_device, _args, made) => {
    if (!listeners.count) return;
    stepsByEncoder.set(made, []);
    unfinished++;
  });
  hook(device, "createCommandEncoder", begin);
  for (const name of Object.keys(rawMethods.GPUCommandEncoder)) {
    if (LEFT_OUT.includes(name) || name.endsWith("DebugGroup")) continue;
    /** @type {(steps: Step[], args: any[], result: any) => void} */
    const note = (steps, args, result) => {
      if (!name.startsWith("begin")) {
        return void steps.push({ on: "encoder", calls: [[name, copied(args)]] });
      }
      steps.push({ on: name, descriptor: copied(args[0] ?? {}), calls: [] });
      callsOf.set(result, steps[steps.length - 1].calls);
    };
    hook(encoder, name, whileRecording(after(note, stepsByEncoder)));
    if (/^(copy|clear)/.test(name)) hook(encoder, name, refusingUnaskedCopies(name));
  }
  const finished = after((self, _args, buffer) => {
    const steps = unfinished ? stepsByEncoder.get(self) : undefined;
    stepsByBuffer.set(buffer, steps ?? null);
    if (!steps) return;
    stepsByEncoder.set(self, undefined);
    unfinished--;
  });
  hook(encoder, "finish", finished);

  hook(
    device,
    "createRenderBundleEncoder",
    after((_device, _args, made) => callsOf.set(made, [])),
  );
  hook(
    GPURenderBundleEncoder.prototype,
    "finish",
    after((calls, _args, bundle) => callsOf.set(bundle, calls), callsOf),
  );
  for (const type of [GPURenderPassEncoder, GPUComputePassEncoder, GPURenderBundleEncoder]) {
    for (const name of Object.keys(rawMethods[type.name])) {
      if (LEFT_OUT.includes(name)) continue;
      const record = after(noteOf(name), callsOf);
      hook(type.prototype, name, type === GPURenderBundleEncoder ? record : whileRecording(record));
    }
  }
  hook(GPURenderPassEncoder.prototype, "executeBundles", listLast);
}
