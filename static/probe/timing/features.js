// Adds `timestamp-query` to the page's device request, and keeps that from the page: an engine
// that saw the feature might switch its own timing on, and behave differently.

import { hook, isSequence } from "../core/hooks.js";

export const TIMESTAMPS = "timestamp-query";

/** @type {WeakMap<object, Set<string>>} What the page sees in place of a device's features. */
const visibleFeatures = new WeakMap();

/**
 * @param {any} descriptor The page's device descriptor, which stays as it is.
 * @returns {{descriptor: object, added: () => boolean}} `added` answers once it has been read.
 */
export function withTimestamps(descriptor) {
  let added = false;
  /** @type {ProxyHandler<object>} */
  const handler = {
    get(_target, key) {
      const value = descriptor?.[key];
      if (key !== "requiredFeatures" || !(value === undefined || isSequence(value))) return value;
      const features = Array.from(value ?? []);
      added = !features.includes(TIMESTAMPS);
      return added ? [...features, TIMESTAMPS] : features;
    },
  };
  return { descriptor: new Proxy({}, handler), added: () => added };
}

/** @param {GPUDevice} device */
export function hideTimestamps(device) {
  const visible = new Set([...device.features].filter((name) => name !== TIMESTAMPS));
  visibleFeatures.set(device, visible);
  visibleFeatures.set(device.features, visible);
}

export function watchFeatures() {
  const prototype = GPUSupportedFeatures.prototype;
  for (const name of ["has", "keys", "values", "entries", Symbol.iterator]) {
    hook(
      prototype,
      name,
      (original) =>
        function (...args) {
          const result = original.apply(this, args);
          const visible = /** @type {any} */ (visibleFeatures.get(this));
          return visible ? visible[name](...args) : result;
        },
    );
  }
  hook(
    prototype,
    "forEach",
    (original) =>
      function (...args) {
        const visible = visibleFeatures.get(this);
        if (!visible || typeof args[0] !== "function") return original.apply(this, args);
        for (const name of visible) args[0].call(args[1], name, name, this);
      },
  );
  const size = Object.getOwnPropertyDescriptor(prototype, "size");
  Object.defineProperty(prototype, "size", {
    get() {
      return visibleFeatures.get(this)?.size ?? size?.get?.call(this);
    },
  });
  hook(
    GPUDevice.prototype,
    "createQuerySet",
    (original) =>
      function (...args) {
        if (visibleFeatures.has(this) && args[0]?.type === "timestamp") {
          const device = this.label ? `[Device "${this.label}"]` : "[Device]";
          throw new TypeError(
            "Failed to execute 'createQuerySet' on 'GPUDevice': Use of timestamp queries requires " +
              `the '${TIMESTAMPS}' or 'chromium-experimental-timestamp-query-inside-passes' ` +
              `feature to be enabled on ${device}.`,
          );
        }
        return original.apply(this, args);
      },
  );
}
