// Puts the probe between the page and the browser's own methods.

import { state } from "./state.js";

/** @typedef {(this: any, ...args: any[]) => any} Method */
/** @typedef {(original: Method) => Method} Wrap */

/** What it takes to give a page that outlives the host its methods back. */
export const hooked = { owners: new Set(), originals: new WeakMap() };

/**
 * Replace a method for good. Does nothing where the browser lacks it.
 * @param {any} owner
 * @param {string | symbol} name
 * @param {Wrap} wrap
 */
export function hook(owner, name, wrap) {
  const original = owner[name];
  if (typeof original !== "function") return;
  const wrapper = wrap(original);
  Object.defineProperty(wrapper, "name", { value: original.name });
  Object.defineProperty(wrapper, "length", { value: original.length });
  owner[name] = wrapper;
  HOSTED: hooked.owners.add(owner);
  hooked.originals.set(wrapper, original);
}

/**
 * Change what a getter gives, for good.
 * @param {object} owner
 * @param {string} name
 * @param {(self: any, value: any) => unknown} change
 */
export function hookGetter(owner, name, change) {
  const descriptor = /** @type {PropertyDescriptor} */ (
    Object.getOwnPropertyDescriptor(owner, name)
  );
  hook(
    descriptor,
    "get",
    (original) =>
      function () {
        return change(this, original.call(this));
      },
  );
  Object.defineProperty(owner, name, descriptor);
}

/**
 * The page's object with some members replaced. The object itself is never changed or copied.
 * @param {any} original
 * @param {Record<string | symbol, unknown>} members
 * @returns {any}
 */
export function overlaid(original, members) {
  return new Proxy(members, {
    get: (_, key) => (Object.hasOwn(members, key) ? members : original)[key],
  });
}

/** Hooks that are taken out again, so that the calls cost nothing more meanwhile. */
class HookSet {
  /** @type {{owner: any, name: string, wrap: Wrap, original?: Method, wrapper?: Method, on?: boolean}[]} */
  entries = [];

  /** @type {(owner: any, name: string, wrap: Wrap) => void} */
  add(owner, name, wrap) {
    this.entries.push({ owner, name, wrap });
  }

  /** @param {boolean} on */
  switch(on) {
    for (const entry of this.entries) {
      const { owner, name } = entry;
      if (on && !entry.on) {
        // The same wrapper as last time, if it fits, since V8 has compiled that one.
        if (entry.wrapper && owner[name] === entry.original) owner[name] = entry.wrapper;
        else {
          entry.original = owner[name];
          hook(owner, name, entry.wrap);
          entry.wrapper = owner[name];
        }
        entry.on = true;
      } else if (!on && entry.wrapper && owner[name] === entry.wrapper) {
        // If the page has wrapped our wrapper, it stays: taking it out would take theirs too.
        owner[name] = entry.original;
        entry.on = false;
      }
    }
  }
}

export const whileTiming = new HookSet();
/** What tells frames apart. */
export const whileAwake = new HookSet();

/**
 * A wrap that lets the call happen untouched, and looks at it if it did not throw.
 * @template [T=any]
 * @param {(subject: T, args: any[], result: any) => void} observe
 * @param {{get(object: object): T | undefined}} [records] If given, the subject is the object's
 *   record in place of the object, and objects that have none are not looked at.
 * @returns {Wrap}
 */
export function after(observe, records) {
  return (original) =>
    function (...args) {
      const result = original.apply(this, args);
      try {
        const subject = records ? records.get(this) : this;
        if (subject || !records) observe(subject, args, result);
      } catch (error) {
        state.fail(error);
      }
      return result;
    };
}

/**
 * Pass a call on with exactly `count` of these arguments, or all five if it had more. No method that
 * this is used for takes more. V8 can compile a `call` to a direct one, and not an `apply`.
 * @type {(original: Method, self: any, count: number, a: any, b: any, c: any, d: any, e: any) => any}
 */
export function forward(original, self, count, a, b, c, d, e) {
  if (count === 1) return original.call(self, a);
  if (count === 2) return original.call(self, a, b);
  if (count === 3) return original.call(self, a, b, c);
  if (count === 4) return original.call(self, a, b, c, d);
  return count ? original.call(self, a, b, c, d, e) : original.call(self);
}

/**
 * As `after`, for a method that a frame may call thousands of times. It makes no list.
 * @template T
 * @param {(record: T, a: any, b: any, c: any) => void} observe Gets the first three arguments.
 * @param {{get(object: object): T | undefined}} records
 * @returns {Wrap}
 */
export function counting(observe, records) {
  return (original) =>
    function (a, b, c, d, e) {
      const result = forward(original, this, arguments.length, a, b, c, d, e);
      try {
        const record = records.get(this);
        if (record) observe(record, a, b, c);
      } catch (error) {
        state.fail(error);
      }
      return result;
    };
}

/**
 * A wrap that acts first, and may replace arguments.
 * @param {(self: any, args: any[]) => void} prepare
 * @returns {Wrap}
 */
export function before(prepare) {
  return (original) =>
    function (...args) {
      try {
        prepare(this, args);
      } catch (error) {
        state.fail(error);
      }
      return original.apply(this, args);
    };
}

/**
 * Run the probe's own code from a place where an exception would reach the page.
 * @template T
 * @param {() => T} work
 * @returns {T | undefined}
 */
export function guarded(work) {
  try {
    return work();
  } catch (error) {
    state.fail(error);
    return undefined;
  }
}

/**
 * @param {any} value
 * @returns {boolean} Whether WebGPU would take it as a list.
 */
export function isSequence(value) {
  return typeof value === "object" && typeof value?.[Symbol.iterator] === "function";
}
