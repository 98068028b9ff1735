// Takes the stacks of the lines that add objects and that draw, within a budget of time.

import { now } from "../core/state.js";
import { stackOfCallerOf } from "../usage/stacks.js";

/** So many of each kind get a stack whatever the budget, so that a crowd cannot hide an oddity. */
const FIRST_OF_A_KIND = 4;
/** Beyond so many of one kind, they leave half of the budget to what comes after them. */
const CROWD = 64;
const MOST_KINDS = 2048;
const MOST_TEXTS = 16384;
/** The share of the time that stacks may take, once the first allowance is spent. */
const SHARE = 0.005;

/** @type {Map<string, string>} One copy of each, since one line often makes thousands of objects. */
const texts = new Map();

export class StackBudget {
  /** @type {Map<string, number>} */
  counts = new Map();
  lastMs = now();

  /** @param {number} allowanceMs The most time that a burst of stacks may take. */
  constructor(allowanceMs) {
    this.allowanceMs = this.leftMs = allowanceMs;
  }

  /**
   * @param {string} kind The same for calls that probably come from one line.
   * @returns {string} The stack, or nothing if it cannot be afforded.
   */
  take(kind) {
    const startMs = now();
    this.leftMs = Math.min(this.allowanceMs, this.leftMs + SHARE * (startMs - this.lastMs));
    this.lastMs = startMs;
    const count = this.counts.get(kind) ?? (this.counts.size < MOST_KINDS ? 0 : FIRST_OF_A_KIND);
    const sparedMs = count < CROWD ? 0 : this.allowanceMs / 2;
    if (count >= FIRST_OF_A_KIND && this.leftMs <= sparedMs) return "";
    if (this.counts.has(kind) || !count) this.counts.set(kind, count + 1);
    const text = stackOfCallerOf(this.take);
    this.leftMs -= now() - startMs;
    if (texts.size < MOST_TEXTS && !texts.has(text)) texts.set(text, text);
    return texts.get(text) ?? text;
  }
}

/** For whatever happens in the frames that are being measured. */
export const whileLive = new StackBudget(100);

/** @type {WeakMap<object, string>} By an engine's object, the stack that first added it to a scene. */
export const addedAt = new WeakMap();

/** @type {(adapter: import("./subject.js").Adapter, node: any) => void} */
export function noteAdded(adapter, node) {
  if (Object(node) !== node || addedAt.has(node)) return;
  const name = String(adapter.nameOf(node) ?? "").replace(/\d+/g, "");
  const stack = whileLive.take(`${name} ${adapter.kindOf(node)}`);
  if (stack) addedAt.set(node, stack);
}
