// Follows which of its objects an engine is working on, while it calls WebGPU.

import { hook } from "../core/hooks.js";

/**
 * What the probe knows of one engine. A node is any object of the engine's scene graph.
 * @typedef {object} Adapter
 * @property {string} engine Its name, as its canvas's `data-engine` begins.
 * @property {string} versions The versions that the adapter knows, in words.
 * @property {(version: string) => boolean} knows
 * @property {(node: any) => unknown} nameOf The user's name for it, if it has one.
 * @property {(node: any) => unknown} kindOf
 * @property {(node: any) => any} parentOf
 * @property {(node: any) => any[] | undefined} siblingsOf With the node itself, in a steady order.
 * @property {(material: any) => unknown} materialName
 */

/**
 * @typedef {object} Found
 * @property {any} node
 * @property {any} [material]
 * @property {number} [others] How many objects of other names the engine merged into the same draw.
 */

/** @typedef {Found & {adapter: Adapter, name: unknown}} Subject With the name that it has now. */
/** @typedef {(args: any[], self: any) => Found | undefined} Read */

/** @type {Map<Adapter, string>} Each adapter that met its engine: why it stepped aside, or "". */
export const met = new Map();
export const UNSEEN = "it did not show itself to GPU Lens";
/** @type {{adapter: Adapter, read: Read, self: any, args: any[]} | undefined} */
let active;

/** @type {(adapter: Adapter, reason: string) => void} */
function stepAside(adapter, reason) {
  if (!met.get(adapter)) met.set(adapter, reason);
}

/**
 * Run an adapter's code. If the engine is not as it expects, the adapter steps aside.
 * @template T
 * @param {Adapter} adapter
 * @param {() => T} work
 * @returns {T | undefined}
 */
export function carefully(adapter, work) {
  if (met.get(adapter)) return undefined;
  try {
    return work();
  } catch (/** @type {any} */ error) {
    stepAside(adapter, `this build of it is not as expected (${error?.message})`);
    return undefined;
  }
}

/**
 * Put an adapter's hooks in, if it knows this version of its engine.
 * @type {(adapter: Adapter, version: unknown, install: () => void) => void}
 */
export function meet(adapter, version, install) {
  if (!met.has(adapter)) met.set(adapter, "");
  if (adapter.knows(String(version))) carefully(adapter, install);
  else stepAside(adapter, `it is version ${version}, and GPU Lens knows ${adapter.versions}`);
}

/** @type {WeakMap<object, Set<string>>} */
const hookedMethods = new WeakMap();

/**
 * Hook a method once, on the prototype that declares it, so that no object gains a property.
 * @type {(object: object, method: string, wrap: import("../core/hooks.js").Wrap) => void}
 */
export function hookClass(object, method, wrap) {
  let owner = object;
  while (owner && !Object.hasOwn(owner, method)) owner = Object.getPrototypeOf(owner);
  if (!owner) throw new Error(`it has no ${method}()`);
  const methods = hookedMethods.get(owner) ?? new Set();
  if (!methods.has(method)) hook(owner, method, wrap);
  hookedMethods.set(owner, methods.add(method));
}

/**
 * A wrap that shows an adapter the call, once that has returned.
 * @type {(adapter: Adapter, observe: (args: any[], self: any, result: any) => void) => import("../core/hooks.js").Wrap}
 */
export const observing = (adapter, observe) => (original) =>
  function (...args) {
    const result = original.apply(this, args);
    carefully(adapter, () => observe(args, this, result));
    return result;
  };

/**
 * While this method of the engine runs, WebGPU's calls are for what `read` finds in its arguments.
 * @type {(adapter: Adapter, object: object, method: string, read: Read) => void}
 */
export function during(adapter, object, method, read) {
  hookClass(
    object,
    method,
    (original) =>
      function (...args) {
        const outer = active;
        active = { adapter, read, self: this, args };
        try {
          return original.apply(this, args);
        } finally {
          active = outer;
        }
      },
  );
}

/** @returns {Subject | undefined} The object that the engine is drawing or preparing now. */
export function currentSubject() {
  if (!active) return undefined;
  const { adapter, read, self, args } = active;
  return carefully(adapter, () => {
    const found = read(args, self);
    // three.js draws every step of an effect with one mesh, which it renames for each.
    return found?.node ? { adapter, name: adapter.nameOf(found.node), ...found } : undefined;
  });
}
