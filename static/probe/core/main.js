// The probe: it runs before a page's own scripts, and speaks `pyengine/protocol.py` to the host.

import { animation, joinFamily, watchAnimation } from "./animation.js";
import { watchCpuWork } from "../timing/cpu-lane.js";
import { streamsByOwner, watchDevices } from "./devices.js";
import { Faults } from "../usage/faults.js";
import { watchResources } from "../usage/resources.js";
import { watchFeatures } from "../timing/features.js";
import { before, guarded, hook, whileAwake, whileTiming } from "./hooks.js";
import { beginWait, watchMeasures } from "../timing/marks.js";
import { native } from "./native.js";
import { watchObjects } from "../naming/objects.js";
import { learnPassMembers, watchPasses } from "../timing/passes.js";
import { later, now, state } from "./state.js";
import { busyStreams, Stream } from "../timing/stream.js";
import { watchWaits } from "../timing/waits.js";

/**
 * @typedef {object} Settings
 * @property {string} binding The global function that carries text to the host.
 * @property {string} inlet The key, for `Symbol.for`, of the global function that takes commands.
 * @property {string} stopRequest The text that asks the host to switch the debugger on.
 * @property {boolean} timing
 * @property {boolean} wasTimed Whether timing has been on in this tab before.
 * @property {boolean} held
 * @property {typeof state.limits} limits
 * @property {any} [replay] For an armed probe: its `Rules`.
 */

/** @typedef {(probe: Probe) => {opened(stream: Stream): void, receive(command: any): void}} Extend */

/** A held page counts as off the GPU once its queues are empty and it has been quiet this long. */
const QUIET_MS = 30;
/** A page that binds WebGPU's methods does so as it starts, and must then get the probe's. */
const AWAKE_AFTER_OPENING_MS = 1000;
const FRAMES_BEFORE_SLEEP = 30;

const toJson = JSON.stringify;
const fromJson = JSON.parse;

class Probe {
  /**
   * Weak, so that a device that the page drops can be freed.
   * @type {Map<WeakRef<Stream>, import("../timing/cpu-lane.js").CpuLane>}
   */
  streamRefs = new Map();
  streamsSeen = 0;
  lastOpenedMs = 0;
  nextCause = "start";
  /** Why timing failed. */
  fault = "";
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
    this.settings = settings;
    this.sendText = sendText;
  }

  /** @type {import("../timing/outbox.js").Post} */
  post = (kind, body) => this.sendText(toJson({ kind, ...body }));

  faults = new Faults(this.post);

  /** @type {Stream[]} */
  get streams() {
    const streams = [];
    for (const ref of this.streamRefs.keys()) {
      const stream = ref.deref();
      if (stream) streams.push(stream);
      else this.streamRefs.delete(ref);
    }
    return streams;
  }

  install() {
    watchObjects();
    watchPasses();
    this.faults.watchScopes();
    watchFeatures();
    watchAnimation(() => {
      for (const stream of busyStreams) stream.endFrame();
    });
    // Devices share the thread, so a slow call for one can explain a hitch of any.
    /** @type {Parameters<typeof watchCpuWork>[0]} */
    const note = (kind, name, startMs, ms, bytes) => {
      for (const lane of this.streamRefs.values()) lane.add(kind, name, startMs, ms, bytes);
    };
    watchCpuWork(note);
    watchWaits(streamsByOwner, note);
    watchMeasures(this.post);
    watchDevices({
      noAdapter: () => this.post("Problem", { cause: "no_adapter", message: "" }),
      opened: (device, adapter, supported) => this.open(device, adapter, supported),
      destroying: (stream) => this.close(stream),
      submittedWhileHeld: () => this.stopHere(),
    });
    // Last, so that it sees what the page asked for, and not what other hooks make of that.
    watchResources();
    whileAwake.switch(true);
    addEventListener("pagehide", () => guarded(() => this.end()));
    addEventListener("pageshow", () => (state.ending = false));
    // In a window, `close` may be refused, and `pagehide` follows if it is not.
    if (typeof window === "undefined")
      hook(
        globalThis,
        "close",
        before(() => this.end()),
      );
  }

  end() {
    state.ending = true;
    this.faults.send();
    this.streams.forEach((stream) => stream.stop("abandoned"));
  }

  hurry = () => void guarded(() => this.streams.forEach((stream) => stream.hurry()));

  /** @type {(device: GPUDevice, adapter: GPUAdapter, supported: boolean) => unknown} */
  open(device, adapter, supported) {
    const id = String(++this.streamsSeen);
    const stream = new Stream(id, device, supported, this.post, () => {
      this.faults.send();
      this.report();
      this.sleepIfIdle();
    });
    // By `pagehide`, the host may be listening to the next document.
    addEventListener("beforeunload", this.hurry);
    this.faults.watch(device);
    this.lastOpenedMs = now();
    this.wake();
    streamsByOwner.set(device, stream).set(device.queue, stream);
    this.streamRefs.set(new WeakRef(stream), stream.lane);
    const { vendor, architecture, device: model, description, isFallbackAdapter } = adapter.info;
    const software = Boolean(isFallbackAdapter);
    const inWorker = typeof window === "undefined";
    this.post("StreamOpened", {
      stream: {
        id,
        adapter: {
          vendor,
          architecture,
          device: model,
          description,
          software,
          timestamps: supported,
        },
        target: location.href,
        context: inWorker ? "worker" : window === top ? "page" : "iframe",
        cause: this.nextCause,
        cpu_origin_ms: performance.timeOrigin,
      },
    });
    this.nextCause = "start";
    device.lost.then((info) => this.lose(stream, info)).catch(state.fail);
    this.extension?.opened(stream);
    return this.prepare();
  }

  /** @param {Stream} stream */
  close(stream) {
    const { device, queue } = stream.timer;
    if (!streamsByOwner.delete(device)) return;
    streamsByOwner.delete(queue);
    this.streamRefs.forEach((_, ref) => ref.deref() === stream && this.streamRefs.delete(ref));
    this.nextCause = "device_loss";
    // A map can be rejected before `device.lost` settles.
    for (const frame of stream.outbox.finished) {
      if (frame.lost === "readback_failed") frame.lost = "device_lost";
    }
    stream.stop("device_lost");
  }

  /** @type {(stream: Stream, info: GPUDeviceLostInfo) => void} */
  lose(stream, info) {
    this.close(stream);
    if (info.reason === "destroyed") return;
    this.faults.add("device-lost", info.message);
    this.faults.send();
    const message = "The page lost its GPU device. Recording goes on if it makes another.";
    this.post("Problem", { cause: "device_lost", message, detail: info.message });
  }

  /** Make the queries that timing needs. Until it is first on, there are none. */
  async prepare() {
    const streams = this.streams.filter((stream) => state.timing && stream.supported);
    if (streams.length) learnPassMembers(streams[0].timer.device);
    const ready = streams.map((stream) => stream.timer.ring.reserve(0));
    this.report();
    await Promise.all(ready);
    this.report();
  }

  /** @param {boolean} on */
  setTiming(on) {
    this.fault = "";
    this.switchTiming(on);
    this.prepare().catch(state.fail);
  }

  /** @param {boolean} on */
  switchTiming(on) {
    if (on === state.timing) return;
    state.timing = on;
    state.epoch++;
    if (on) this.wake();
    if (on) this.streams.forEach((stream) => stream.usage.restart());
    whileTiming.switch(on);
    if (!on) this.streams.forEach((stream) => stream.stop("abandoned"));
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

  /** @param {any} error */
  fail(error) {
    if (this.fault) return;
    try {
      this.fault = `The probe failed, so timing is off: ${error?.message ?? error}`;
      const detail = String(error?.stack ?? "");
      try {
        this.switchTiming(false);
      } finally {
        this.post("Problem", { cause: "internal", message: this.fault, detail });
        this.report();
      }
    } catch {
      // Nothing is left to report with, and the page must not hear of it.
    }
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
    if (command.kind === "Flush") this.faults.send();
    if (command.kind === "Flush") this.hurry();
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
  const probe = new Probe(settings, sendText);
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
    probe.install();
    probe.setTiming(settings.timing);
    probe.setHeld(settings.held);
  });
}
