// Counts the page's WebGPU errors and lost devices. The page hears of each just as it would have.

import { guarded, hook } from "../core/hooks.js";
import { later } from "../core/state.js";

const BATCH_MS = 100;
const MOST_MESSAGES = 16;
const LONGEST_MESSAGE = 1000;
/** @type {Record<string, string>} */
const KINDS = { GPUValidationError: "validation", GPUOutOfMemoryError: "out-of-memory" };

const listen = EventTarget.prototype.addEventListener;

export class Faults {
  /** @type {Map<string, {kind: string, message: string, caught: boolean, count: number}>} */
  unsent = new Map();

  /** @param {import("../timing/outbox.js").Post} post */
  constructor(post) {
    this.post = post;
  }

  watchScopes() {
    const note = (/** @type {GPUError | null} */ error) => {
      if (error) guarded(() => this.addError(error, true));
      return error;
    };
    // The page gets the derived promise, so a rejection that it ignores is still unhandled.
    hook(
      GPUDevice.prototype,
      "popErrorScope",
      (original) =>
        function (...args) {
          return original.apply(this, args).then(note);
        },
    );
  }

  /** @param {GPUDevice} device Before the page has it, so no listener can hide an event. */
  watch(device) {
    listen.call(device, "uncapturederror", (/** @type {any} */ event) => {
      if (event.isTrusted) guarded(() => this.addError(event.error, false));
    });
  }

  /** @type {(error: any, caught: boolean) => void} */
  addError(error, caught) {
    this.add(KINDS[error[Symbol.toStringTag]] ?? "internal", error.message, caught);
  }

  /** @type {(kind: string, message: string, caught?: boolean) => void} */
  add(kind, message, caught = false) {
    HOSTED: if (!this.unsent.size) later(BATCH_MS, () => this.send());
    message = message.slice(0, LONGEST_MESSAGE);
    const key = () => `${kind} ${caught} ${message}`;
    if (this.unsent.size >= MOST_MESSAGES && !this.unsent.has(key())) message = "";
    const fault = this.unsent.get(key()) ?? { kind, message, caught, count: 0 };
    this.unsent.set(key(), fault);
    fault.count++;
  }

  send() {
    if (this.unsent.size) this.post("Faults", { faults: [...this.unsent.values()] });
    this.unsent.clear();
  }
}
