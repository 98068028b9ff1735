// The probe that a page loads by itself. No host listens, so it keeps what a recording needs.

import { after, whileTiming } from "../core/hooks.js";
import { Probe } from "../core/probe.js";
import { later, state } from "../core/state.js";
import { usageLogs } from "../usage/log.js";

/** @import { Messages } from "./messages.js" */

/** What the GPU has not finished by then is counted as lost. */
const PATIENCE_MS = 20000;
const LATE = "The script was loaded after a device was made, and cannot time it. Load it first.";
const NO_DEVICE =
  "No device was made after the script was loaded. Load it first, in the same thread.";
const NO_ADAPTER = "The browser gave the page no adapter. WebGPU may be turned off.";

export class ScriptProbe extends Probe {
  /** @type {Messages | undefined} Set while it records. */
  messages;
  /**
   * What the probe tells only once, and every recording needs: by stream, the message that opened
   * it, and the event that made each of its live objects.
   * @type {Map<string, {opening: object, objects: Map<number, unknown[]>}>}
   */
  told = new Map();
  whyNoDevice = NO_DEVICE;

  install() {
    const { faults } = this;
    this.sendFaults = faults.send.bind(faults);
    faults.send = () => {};
    state.asleep = true;
    super.install();
    const check = after((queue) => usageLogs.get(queue) || this.messages?.note(LATE));
    whileTiming.add(GPUQueue.prototype, "submit", check);
  }

  /** @type {Probe["send"]} */
  send(kind, body) {
    if (kind === "StreamOpened") {
      this.forgetClosed();
      this.told.set(body.stream.id, { opening: body, objects: new Map() });
      if (this.messages) this.checkSupport();
    }
    const objects = this.told.get(body.stream)?.objects;
    for (const event of body.usage ?? []) {
      if (event[0] === "made") objects?.set(event[1], event);
      if (event[0] === "destroyed" || event[0] === "collected") objects?.delete(event[1]);
    }
    if (body.cause === "no_adapter") this.whyNoDevice = NO_ADAPTER;
    if (body.cause === "internal") this.messages?.note(body.message);
    if (kind !== "Problem") this.messages?.add(kind, body);
  }

  forgetClosed() {
    const open = this.streams.map((stream) => stream.id);
    for (const id of this.told.keys()) if (!open.includes(id)) this.told.delete(id);
  }

  checkSupport() {
    if (this.streams.every((stream) => stream.supported)) return;
    this.messages?.note("The adapter has no timestamp-query, so nothing can be timed.");
  }

  /** @param {Messages} messages */
  begin(messages) {
    this.messages = messages;
    this.forgetClosed();
    for (const [stream, { opening, objects }] of this.told) {
      messages.add("StreamOpened", opening);
      messages.add("Submitted", { stream, frames: [], usage: [...objects.values()] });
    }
    this.checkSupport();
    state.asleep = false;
    // The page may submit in its very next statement.
    for (const { supported, timer } of this.streams) if (supported) timer.ring.reserve(0, true);
    this.setTiming(true);
  }

  async end() {
    // Timing stays on until the last frame is back, but no new frame is taken in.
    state.asleep = true;
    const back = this.streams.flatMap((stream) => {
      stream.endFrame();
      stream.timer.read();
      return [...stream.timer.reading].map(
        (one) => new Promise((done) => one.whenDone(() => done(0))),
      );
    });
    await Promise.race([
      Promise.all(back),
      new Promise((done) => later(PATIENCE_MS, () => done(0))),
    ]);
    this.switchTiming(false);
    this.sendFaults?.();
    if (!this.told.size && !this.messages?.notes.size) this.messages?.note(this.whyNoDevice);
    this.messages = undefined;
  }
}
