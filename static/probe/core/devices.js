// Finds the page's devices, and routes their calls to the stream of each.

import { hideTimestamps, TIMESTAMPS, withTimestamps } from "../timing/features.js";
import { before, guarded, hook, isSequence, whileAwake } from "./hooks.js";
import { watchPageQueries } from "../timing/page-queries.js";
import { Encoding, encodings } from "../timing/passes.js";
import { state } from "./state.js";

/** @import { Stream } from "../timing/stream.js" */

/** @type {WeakMap<object, Stream>} By device, and by its queue. */
export const streamsByOwner = new WeakMap();

/**
 * @param {object} listeners
 * @param {() => void} listeners.noAdapter
 * @param {(device: GPUDevice, adapter: GPUAdapter, supported: boolean) => unknown} listeners.opened
 *   The page gets its device when the result has settled.
 * @param {(stream: Stream) => void} listeners.destroying
 * @param {() => void} listeners.submittedWhileHeld
 */
export function watchDevices({ noAdapter, opened, destroying, submittedWhileHeld }) {
  hook(
    GPU.prototype,
    "requestAdapter",
    (original) =>
      function (...args) {
        return original.apply(this, args).then((/** @type {GPUAdapter | null} */ adapter) => {
          if (!adapter) guarded(noAdapter);
          return adapter;
        });
      },
  );

  hook(
    GPUAdapter.prototype,
    "requestDevice",
    (original) =>
      function (...args) {
        const usable =
          this instanceof GPUAdapter && (args[0] == null || Object(args[0]) === args[0]);
        const request =
          usable && this.features.has(TIMESTAMPS) ? withTimestamps(args[0]) : undefined;
        const promise = original.apply(this, request ? [request.descriptor] : args);
        return promise.then(async (/** @type {GPUDevice} */ device) => {
          try {
            if (request?.added()) hideTimestamps(device);
            await opened(device, this, request !== undefined);
          } catch (error) {
            state.fail(error);
          }
          return device;
        });
      },
  );

  whileAwake.add(
    GPUDevice.prototype,
    "createCommandEncoder",
    (original) =>
      function (...args) {
        const encoder = original.apply(this, args);
        const stream = streamsByOwner.get(this);
        if (!stream || state.asleep) return encoder;
        stream.noteEncoder();
        if (stream.timing) encodings.set(encoder, new Encoding(stream.timer, encoder));
        return encoder;
      },
  );

  whileAwake.add(
    GPUQueue.prototype,
    "submit",
    (original) =>
      function (...args) {
        const stream = streamsByOwner.get(this);
        if (!stream || state.asleep || !args.length) return original.apply(this, args);
        if (!Array.isArray(args[0]) && isSequence(args[0])) args[0] = Array.from(args[0]);
        try {
          args[0] = stream.beforeSubmit(args[0]);
        } catch (error) {
          state.fail(error);
        }
        original.apply(this, args);
        try {
          stream.afterSubmit();
          HOSTED: if (state.held && !stream.frame) submittedWhileHeld();
        } catch (error) {
          state.fail(error);
        }
      },
  );

  const beforeDestroy = before((device) => {
    const stream = streamsByOwner.get(device);
    if (stream) destroying(stream);
  });
  hook(GPUDevice.prototype, "destroy", beforeDestroy);

  watchPageQueries((device) => streamsByOwner.get(device)?.timer.saveNow());
}
