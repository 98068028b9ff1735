// One device's record of what is made, freed and uploaded. `allocations.py` does the sums.
// Nothing here refers to a page's object, so nothing is kept alive.

import { guarded } from "../core/hooks.js";
import { state } from "../core/state.js";
import { StackSampler } from "./stacks.js";

/** So many events are sent without waiting for a frame. */
const MOST_EVENTS = 4096;
const LONGEST_LABEL = 256;
const LABEL_AT = 3;

/**
 * @typedef {object} Allocation
 * @property {UsageLog} log
 * @property {number} id
 * @property {unknown[]} made The event that tells of it.
 * @property {number} batch The one in which that event leaves.
 * @property {boolean} freed
 * @property {number} [mappedBytes] What the page has taken to write to, since it was last unmapped.
 */

/** @type {WeakMap<object, UsageLog>} By device, and by its queue. It is quicker to read than a tag. */
export const usageLogs = new WeakMap();

/** @type {Set<UsageLog>} Those with events that have yet to leave. */
const unsent = new Set();

export class UsageLog {
  /** @type {unknown[][]} */
  events = [];
  batch = 0;
  /** @type {Set<Allocation>} Made while timing is off. What is freed meanwhile is never told. */
  untold = new Set();
  objectsSeen = 0;
  uploadBytes = 0;
  pipelines = 0;
  bindGroups = 0;
  stacks = new StackSampler();
  /** @type {FinalizationRegistry<Allocation>} */
  registry = new FinalizationRegistry((gone) => guarded(() => this.free(gone, "collected")));

  /**
   * @param {() => void} send Must `take` the events.
   * @param {() => void} sendSoon For a device that makes objects and submits nothing.
   */
  constructor(send, sendSoon) {
    this.send = send;
    this.sendSoon = sendSoon;
  }

  /**
   * @param {object} object
   * @param {string} type
   * @param {string} label
   * @param {(number | string)[]} shape As the fields of `Resource`, from its width on; then its usage.
   * @param {string} [stack]
   * @returns {Allocation}
   */
  add(object, type, label, shape, stack = "") {
    const id = ++this.objectsSeen;
    const made = ["made", id, type, label.slice(0, LONGEST_LABEL), stack, ...shape];
    const allocation = { log: this, id, made, batch: this.batch, freed: false };
    this.registry.register(object, allocation, type === "canvas" ? allocation : undefined);
    if (state.timing) this.push(made);
    else this.untold.add(allocation);
    return allocation;
  }

  /** @type {(allocation: Allocation, how: "destroyed" | "collected") => void} */
  free(allocation, how) {
    if (allocation.freed) return;
    allocation.freed = true;
    // A canvas outlives each of its sizes.
    this.registry.unregister(allocation);
    if (!this.untold.delete(allocation)) this.push([how, allocation.id]);
  }

  /** @type {(allocation: Allocation, label: string) => void} */
  rename(allocation, label) {
    label = label.slice(0, LONGEST_LABEL);
    if (allocation.freed || allocation.made[LABEL_AT] === label) return;
    allocation.made[LABEL_AT] = label;
    const sent = allocation.batch !== this.batch && !this.untold.has(allocation);
    if (sent) this.push(["label", allocation.id, label]);
  }

  /** What came before belongs to no timed frame. */
  restart() {
    for (const allocation of this.untold) {
      allocation.batch = this.batch;
      this.push(allocation.made);
    }
    this.untold.clear();
    this.push(["restart"]);
    this.uploadBytes = this.pipelines = this.bindGroups = 0;
  }

  /** @param {number} number */
  endFrame(number) {
    // A frame has the memory of every device, so the host must first hear of the others.
    for (const other of unsent) if (other !== this) other.send();
    this.push(["frame", number, this.uploadBytes, this.pipelines, this.bindGroups]);
    this.uploadBytes = this.pipelines = this.bindGroups = 0;
    this.stacks.nextFrame();
  }

  /** @param {unknown[]} event */
  push(event) {
    if (!this.events.length) {
      unsent.add(this);
      this.sendSoon();
    }
    if (this.events.push(event) >= MOST_EVENTS) this.send();
  }

  take() {
    const { events } = this;
    this.events = [];
    this.batch++;
    unsent.delete(this);
    return events;
  }
}
