// Every method of WebGPU as the browser made it, so that no hook sees replay's own work.

import { created } from "../core/native.js";

/** @typedef {import("../core/hooks.js").Method} Method */

const TYPES = `GPUDevice GPUQueue GPUBuffer GPUTexture GPUQuerySet GPURenderPipeline
  GPUComputePipeline GPUCommandEncoder GPURenderPassEncoder GPUComputePassEncoder
  GPURenderBundleEncoder GPUShaderModule`.split(/\s+/);

/** @type {Record<string, Record<string, Method>>} By the name of the type. */
export const rawMethods = {};
for (const type of TYPES) {
  const prototype = /** @type {any} */ (globalThis)[type]?.prototype ?? {};
  const members = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  const methods = members.filter(([name, { value }]) => name !== "constructor" && value?.call);
  rawMethods[type] = Object.fromEntries(methods.map(([name, { value }]) => [name, value]));
}

/** @type {(value: any) => string} */
export const typeOf = (value) => value?.[Symbol.toStringTag] ?? "";

/** @type {(owner: object, method: string, ...args: any[]) => any} */
export const raw = (owner, method, ...args) => rawMethods[typeOf(owner)][method].apply(owner, args);

/**
 * Do work whose errors the page never hears of.
 * @param {GPUDevice} device
 * @param {() => void} work
 * @returns {Promise<string>} The first line of the first error, or nothing.
 */
export function attempt(device, work) {
  /** @type {(error: any) => string} */
  const reason = (error) => String(error?.message ?? error).split("\n")[0];
  try {
    return created(device, work)[1].then(() => "", reason);
  } catch (error) {
    return Promise.resolve(reason(error));
  }
}
