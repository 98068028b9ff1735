// Shares the globals through which engines look for their devtools.

import { stackOfCallerOf } from "../usage/stacks.js";

const scope = /** @type {any} */ (globalThis);

/**
 * Offer an engine a hook under `key`, beside any that the page or an extension puts there.
 * @param {string | symbol} key
 * @param {(theirs: any) => unknown} join Gives the value that serves both. Theirs may be undefined.
 */
export function shareGlobal(key, join) {
  /** @type {unknown} */
  let theirs = scope[key];
  /** @type {unknown} */
  let joined = join(theirs);

  function get() {
    // An extension installs its hook only if it finds none, and may define it over this one.
    if (theirs === undefined && /^.*\n.*-extension:\/\//.test(stackOfCallerOf(get))) {
      queueMicrotask(() => {
        if (Object.getOwnPropertyDescriptor(scope, key)?.get !== get) shareGlobal(key, join);
      });
      return undefined;
    }
    return joined;
  }

  /** @param {unknown} value */
  function set(value) {
    if (value !== joined) joined = join((theirs = value));
  }

  // This fails if an extension has fixed its hook there. One that takes listeners has ours by now.
  Reflect.defineProperty(scope, key, { get, set, configurable: true, enumerable: Boolean(theirs) });
}

/**
 * A `join` for a hook that is a function.
 * @type {(ours: (...args: any[]) => void) => (theirs: any) => Function}
 */
export const calledBefore = (ours) => (theirs) =>
  /** @this {unknown} @param {any[]} args */
  function (...args) {
    ours(...args);
    return theirs?.apply(this, args);
  };
