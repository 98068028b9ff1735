// Gives a page the browser's own methods back.

import { hooked } from "../core/hooks.js";

const PARTS = /** @type {const} */ (["value", "get", "set"]);

/** Getters are hooked through their descriptors, so their owners are not on record. */
function owners() {
  const scope = /** @type {any} */ (globalThis);
  const interfaces = Object.getOwnPropertyNames(scope).filter((name) => name.startsWith("GPU"));
  const prototypes = interfaces.map((name) => scope[name]?.prototype).filter(Boolean);
  return new Set([...hooked.owners, ...prototypes]);
}

/**
 * A wrapper that the page has wrapped stays: taking it out would take theirs too.
 * @returns {() => void} Puts the hooks back, where the page has not changed the method since.
 */
export function unhookAll() {
  /** @type {(() => void)[]} */
  const undo = [];
  for (const owner of owners()) {
    for (const key of Reflect.ownKeys(owner)) {
      const descriptor = Object.getOwnPropertyDescriptor(owner, key);
      for (const part of PARTS) {
        const wrapper = descriptor?.[part];
        let original = wrapper;
        while (hooked.originals.has(original)) original = hooked.originals.get(original);
        if (Object.is(original, wrapper)) continue;
        Reflect.defineProperty(owner, key, { [part]: original });
        undo.push(() => {
          if (Object.getOwnPropertyDescriptor(owner, key)?.[part] !== original) return;
          Reflect.defineProperty(owner, key, { [part]: wrapper });
        });
      }
    }
  }
  return () => undo.forEach((putBack) => putBack());
}
