// Adds `timestamp-query` to the page's device request, and keeps that from the page: an engine
// that saw the feature might switch its own timing on, and behave differently.

import { after, hook, hookGetter, isSequence, overlaid } from "../core/hooks.js";
import { native, scoped } from "../core/native.js";
import { rewordErrors } from "../core/rewording.js";

export const TIMESTAMPS = "timestamp-query";
/** It allows timestamp query sets too, but only `writeTimestamp` in a pass may write to them. */
const INSIDE_PASSES = "chromium-experimental-timestamp-query-inside-passes";

/** @type {WeakSet<object>} Devices that hide the feature, and their features. */
const hiding = new WeakSet();
/** @type {WeakMap<object, GPUDevice>} The query sets of those devices. */
const devicesBySet = new WeakMap();
let passesHooked = false;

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
      const features = Array.from(value ?? [], (name) => `${name}`);
      added = !features.includes(TIMESTAMPS);
      return added ? [...features, TIMESTAMPS] : features;
    },
  };
  return { descriptor: new Proxy({}, handler), added: () => added };
}

/** @param {GPUDevice} device */
export function hideTimestamps(device) {
  hiding.add(device).add(device.features);
}

/** @param {GPUDevice} device */
export const hidesTimestamps = (device) => hiding.has(device);

export function watchFeatures() {
  const prototype = GPUSupportedFeatures.prototype;
  // On each iterator, because a browser may share their prototype with every `Set`.
  const skipHidden = after((features, _args, iterator) => {
    if (!hiding.has(features)) return;
    const next = iterator.next.bind(iterator);
    const value = () => {
      const step = next();
      return [step.value].flat()[0] === TIMESTAMPS ? next() : step;
    };
    Object.defineProperty(iterator, "next", { value });
  });
  for (const name of ["keys", "values", "entries"]) hook(prototype, name, skipHidden);
  prototype[Symbol.iterator] = prototype.values;
  hook(
    prototype,
    "has",
    (original) =>
      function (...args) {
        return original.apply(this, args) && !(hiding.has(this) && `${args[0]}` === TIMESTAMPS);
      },
  );
  hook(
    prototype,
    "forEach",
    (original) =>
      function (...args) {
        const [visit, self] = args;
        if (!hiding.has(this) || typeof visit !== "function") return original.apply(this, args);
        for (const name of this) visit.call(self, name, name, this);
      },
  );
  hookGetter(prototype, "size", (features, size) => size - Number(hiding.has(features)));
  watchQuerySets();
}

/** @type {(type: string, method: string, device: GPUDevice, need: string) => TypeError} */
function refusal(type, method, { label }, need) {
  const device = label ? `[Device "${label}"]` : "[Device]";
  return new TypeError(
    `Failed to execute '${method}' on '${type}': Use of ${need} feature to be enabled on ${device}.`,
  );
}

/** Refuse what the browser would, had the device only the features that the page asked for. */
function watchQuerySets() {
  hook(
    GPUDevice.prototype,
    "createQuerySet",
    (original) =>
      function (...args) {
        if (!hiding.has(this)) return original.apply(this, args);
        if (String(args[0]?.type) === "timestamp") {
          if (!this.features.has(INSIDE_PASSES)) {
            // A malformed descriptor is refused first, in the browser's own words.
            scoped(this, "validation", () => original.apply(this, args).destroy());
            const need = `timestamp queries requires the '${TIMESTAMPS}' or '${INSIDE_PASSES}'`;
            throw refusal("GPUDevice", "createQuerySet", this, need);
          }
          refuseTimestampWrites();
        }
        const set = original.apply(this, args);
        devicesBySet.set(set, this);
        return set;
      },
  );
  hook(
    GPUCommandEncoder.prototype,
    "writeTimestamp",
    (original) =>
      function (...args) {
        const device = args.length > 1 && devicesBySet.get(args[0]);
        if (!device) return original.apply(this, args);
        const need = `the writeTimestamp() method requires the '${TIMESTAMPS}'`;
        throw refusal("GPUCommandEncoder", "writeTimestamp", device, need);
      },
  );
}

/** Only the browser can make an encoder invalid, so it gets a set whose label gives the reason. */
function refuseTimestampWrites() {
  if (passesHooked) return;
  passesHooked = true;
  const label = `Timestamp queries used without the ${TIMESTAMPS} feature enabled`;
  rewordErrors(new RegExp(`^.*"${label}".*`), `${label}.`);
  for (const name of ["beginRenderPass", "beginComputePass"]) {
    hook(
      GPUCommandEncoder.prototype,
      name,
      (original) =>
        function (...args) {
          const writes = args[0]?.timestampWrites;
          const device = devicesBySet.get(writes?.querySet);
          if (device) {
            const querySet = native.createQuerySet(device, { type: "occlusion", count: 1, label });
            args[0] = overlaid(args[0], { timestampWrites: overlaid(writes, { querySet }) });
          }
          return original.apply(this, args);
        },
    );
  }
}
