// Describes what draws are of, as `Owner` in `pyengine/replay/naming/owners.py` reads it.

import { shortened } from "../naming/labels.js";
import { addedAt, StackBudget, whileLive } from "./sites.js";
import { carefully, currentSubject } from "./subject.js";

/** @import { Adapter, Subject } from "./subject.js" */
/** @typedef {{subject?: Subject, stack: string}} Cause What an engine was at, and who called. */

const DEEPEST = 64;
const whileRecording = new StackBudget(500);

/** @type {(value: unknown) => string} */
const text = (value) => (typeof value === "string" ? shortened(value.trim()) : "");

/**
 * What the WebGPU call that is being made is for. Keep it, and give it to `Owners.indexOf` later.
 * @param {string} kind The same for calls that probably come from one line.
 * @param {boolean} [recording] Whether this frame is recorded for replay, and so not measured.
 * @returns {Cause}
 */
export function currentCause(kind, recording = false) {
  const subject = currentSubject();
  // The line that renders a whole scene says nothing about one object in it.
  const placed =
    subject && carefully(subject.adapter, () => subject.adapter.siblingsOf(subject.node));
  return { subject, stack: placed ? "" : (recording ? whileRecording : whileLive).take(kind) };
}

/** The owners and the stacks of one message, each listed once. */
export class Owners {
  /** @type {Map<string, number>} By an owner's JSON. */
  indices = new Map();
  /** @type {object[]} */
  owners = [];
  /** @type {Map<string, number>} */
  stacks = new Map();
  /** @type {Map<object, string>} By node, its name or kind and its turn among siblings like it. */
  places = new Map();

  /** @param {Cause} cause */
  indexOf({ subject, stack }) {
    const described = subject && carefully(subject.adapter, () => this.describe(subject));
    const stacks = [...(described?.stacks ?? []), stack].filter(Boolean).map((each) => {
      if (!this.stacks.has(each)) this.stacks.set(each, this.stacks.size);
      return this.stacks.get(each);
    });
    const owner = { ...described, stacks };
    const key = JSON.stringify(owner);
    if (!this.indices.has(key)) this.indices.set(key, this.owners.push(owner) - 1);
    return /** @type {number} */ (this.indices.get(key));
  }

  /** @param {Subject} subject */
  describe({ adapter, node, name, material, others = 0 }) {
    const line = [];
    for (let at = node; at && line.length < DEEPEST; at = adapter.parentOf(at)) line.push(at);
    const [lastName, ...parents] = line.map((each) => text(adapter.nameOf(each)));
    const places = line.map((each) => this.placeOf(adapter, each));
    if (text(name) !== lastName) places[0] = `${text(name)}#1`;
    return {
      name: text(name),
      kind: text(adapter.kindOf(node)),
      parents: parents.filter(Boolean),
      material: material ? text(adapter.materialName(material)) : "",
      others,
      place: places.join("/"),
      // A loader adds the parts of a model, and the user's line adds one of their ancestors.
      stacks: addedAt.has(node) ? line.map((each) => addedAt.get(each) ?? "") : [],
    };
  }

  /** @type {(adapter: Adapter, node: any) => string} */
  placeOf(adapter, node) {
    if (!this.places.has(node)) {
      /** @type {Map<string, number>} */
      const turns = new Map();
      for (const each of new Set([...(adapter.siblingsOf(node) ?? []), node])) {
        const word = text(adapter.nameOf(each)) || text(adapter.kindOf(each));
        turns.set(word, (turns.get(word) ?? 0) + 1);
        this.places.set(each, `${word}#${turns.get(word)}`);
      }
    }
    return /** @type {string} */ (this.places.get(node));
  }

  toMessage() {
    return { owners: this.owners, stacks: [...this.stacks.keys()] };
  }
}
