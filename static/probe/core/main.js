// The probe that a host puts in before a page's own scripts. It takes commands, and can hold a page.

import { animation, joinFamily } from "./animation.js";
import { before, guarded, hook, whileAwake } from "./hooks.js";
import { logLoading } from "../loading/log.js";
import { beginWait } from "../timing/marks.js";
import { native } from "./native.js";
import { FreePace } from "./pace.js";
import { Probe } from "./probe.js";
import { later, now, state } from "./state.js";

/** @import { Stream } from "../timing/stream.js" */

/**
 * @typedef {object} Settings
 * @property {string} binding The global function that carries text to the host.
 * @property {string} inlet The key, for `Symbol.for`, of the global function that takes commands.
 * @property {string} stopRequest The text that asks the host to switch the debugger on.
 * @property {boolean} timing
 * @property {boolean} wasTimed Whether timing has been on in this tab before.
 * @property {boolean} held
 * @property {typeof state.limits & {logged: number, waits: boolean}} limits
 * @property {any} [replay] For an armed probe: its `Rules`.
 */

/** @typedef {(probe: HostedProbe) => {opened(stream: Stream): void, receive(command: any): void}} Extend */

/** A held page counts as off the GPU once its queues are empty and it has been quiet this long. */
const QUIET_MS = 30;
/** A page that binds WebGPU's methods does so as it starts, and must then get the probe's. */
const AWAKE_AFTER_OPENING_MS = 1000;
const FRAMES_BEFORE_SLEEP = 30;
/** A page that is still there this long after `beforeunload` has probably stayed. */
const LONGEST_UNLOAD_MS = 10000;

const toJson = JSON.stringify;
const fromJson = JSON.parse;

class HostedProbe extends Probe {
  lastOpenedMs = 0;
  paused = false;
  stopRequested = false;
  lastStatus = "";
  /** @type {ReturnType<Extend> | undefined} */
  extension = undefined;

  /**
   * @param {Settings} settings
   * @param {(text: string) => void} sendText
   */
  constructor(settings, sendText) {
    super();
    this.settings = settings;
    this.sendText = sendText;
  }

  /** @type {Probe["send"]} */
  send(kind, body) {
    const text = toJson({ kind, ...body });
    if (state.batch) state.batch.push(text);
    else this.sendText(text);
  }

  install() {
    super.install();
    addEventListener("pagehide", () => guarded(() => this.end()));
    addEventListener("pageshow", () => (state.endingUntilMs = 0));
    // In a window, `close` may be refused, and `pagehide` follows if it is not.
    if (typeof window === "undefined")
      hook(
        globalThis,
        "close",
        before(() => this.end()),
      );
  }

  end() {
    state.endingUntilMs = Infinity;
    this.faults.send();
    this.streams.forEach((stream) => stream.stop("abandoned"));
    if (this.streamsSeen) this.post("Ending", {});
  }

  hurry = () => void guarded(() => this.streams.forEach((stream) => stream.hurry()));

  expectEnd = () => {
    state.endingUntilMs = now() + LONGEST_UNLOAD_MS;
    this.hurry();
    this.post("Ending", {});
  };

  /** @param {Stream} stream */
  opened(stream) {
    // By `pagehide`, the host may be listening to the next document.
    addEventListener("beforeunload", this.expectEnd);
    this.lastOpenedMs = now();
    this.wake();
    this.extension?.opened(stream);
  }

  afterBatch() {
    this.sendBatch();
    this.report();
    this.sleepIfIdle();
  }

  /** Each call to the host costs far more than the text that it carries. */
  sendBatch() {
    const { batch } = state;
    state.batch = undefined;
    if (batch?.length) this.sendText(batch.join("\n"));
  }

  /** @param {unknown} error */
  fail(error) {
    this.sendBatch();
    super.fail(error);
  }

  sleepIfIdle() {
    // Before timing first comes on, the user's steps may still be loading more of the page.
    if (!state.epoch && !this.settings.wasTimed) return;
    if (state.timing || state.held || state.asleep) return;
    const { streams } = this;
    const animates = streams.some((s) => s.frame?.animation && s.framesSeen >= FRAMES_BEFORE_SLEEP);
    if (!animates || now() - this.lastOpenedMs < AWAKE_AFTER_OPENING_MS) return;
    state.asleep = true;
    whileAwake.switch(false);
    streams.forEach((stream) => stream.endFrame());
  }

  wake() {
    if (!state.asleep) return;
    state.asleep = false;
    whileAwake.switch(true);
    animation.rejoin();
  }

  /** @param {boolean} held */
  setHeld(held) {
    if (held === state.held) return;
    state.held = held;
    this.paused = this.stopRequested = false;
    if (held) {
      this.wake();
      this.awaitQuiet().catch(state.fail);
    } else {
      if (!state.frozen) animation.release();
      this.report();
    }
  }

  async awaitQuiet() {
    const progress = () => this.streams.map((stream) => stream.framesSeen).join();
    while (state.held && !this.paused) {
      const before = progress();
      await new Promise((resolve) => later(QUIET_MS, () => resolve(undefined)));
      const queues = this.streams.map((stream) => stream.timer.queue);
      await Promise.allSettled(queues.map((queue) => native.onSubmittedWorkDone(queue)));
      this.streams.forEach((stream) => stream.catchUp());
      const busy = this.streams.some((stream) => stream.frame || stream.timer.reading.size);
      this.paused = state.held && !busy && progress() === before;
    }
    this.streams.forEach((stream) => stream.outbox.send(now()));
    this.report();
  }

  /** Holding animation frames does not stop a page that has none. The debugger does. */
  stopHere() {
    this.streams.forEach((stream) => stream.outbox.send(now()));
    if (!this.stopRequested) this.sendText(this.settings.stopRequest);
    this.stopRequested = true;
    const ends = this.streams.map((stream) => state.timing && beginWait(stream, "held"));
    debugger;
    ends.forEach((end) => end && end());
  }

  report() {
    const { streams } = this;
    if (!streams.length && !this.fault) return;
    let [timing, note] = ["off", ""];
    if (this.fault) {
      [timing, note] = ["failed", this.fault];
    } else if (!streams.some((stream) => stream.supported)) {
      [timing, note] = ["unsupported", "The page's adapter does not offer timestamp-query."];
    } else if (state.timing) {
      timing = streams.some((stream) => stream.timing) ? "on" : "loading";
    }
    const { width = 0, height = 0 } = streams.find((stream) => stream.size.width)?.size ?? {};
    const status = { timing, timing_note: note, paused: this.paused, width, height };
    if (toJson(status) !== this.lastStatus) this.post("SourceStatus", status);
    this.lastStatus = toJson(status);
  }

  /** @param {string} text */
  receive(text) {
    const command = fromJson(text);
    if (command.kind === "SetTiming") this.setTiming(command.enabled);
    if (command.kind === "SetPaused") this.setHeld(command.paused);
    if (command.kind === "LeaveDisplay") {
      const queues = () => this.streams.map((stream) => stream.timer.queue);
      animation.freePace = command.paced ? undefined : new FreePace(queues);
    }
    if (command.kind === "Flush") {
      this.faults.send();
      this.hurry();
      this.post("Flushed", {});
    }
    this.extension?.receive(command);
  }
}

/**
 * @param {Settings} settings
 * @param {Extend} [extend] Called before the probe's own hooks go in.
 */
export function startProbe(settings, extend) {
  const scope = /** @type {any} */ (globalThis);
  const inlet = Symbol.for(settings.inlet);
  const sendText = scope[settings.binding];
  delete scope[settings.binding];
  if (scope[inlet] || !sendText) return;
  const probe = new HostedProbe(settings, sendText);
  state.fail = (error) => probe.fail(error);
  state.limits = settings.limits;
  if (!navigator.gpu) {
    const detail = isSecureContext ? "" : "insecure";
    // A window's first, empty document says nothing about the page that follows it.
    if (scope.top === scope && location.protocol !== "about:") {
      probe.post("Problem", { cause: "no_webgpu", message: "", detail });
    }
    return;
  }
  const receive = (/** @type {string} */ text) => guarded(() => probe.receive(text));
  const family = joinFamily(inlet);
  Object.defineProperty(scope, inlet, { value: Object.assign(receive, { family }) });
  guarded(() => {
    probe.extension = extend?.(probe);
    if (settings.limits.logged) logLoading(settings.limits.logged, settings.limits.waits);
    probe.install();
    probe.setTiming(settings.timing);
    probe.setHeld(settings.held);
  });
}
