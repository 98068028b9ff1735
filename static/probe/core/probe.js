// What the probe does wherever it runs: it hooks WebGPU, keeps a stream for each device, and posts
// the messages of `pyengine/protocol`. A subclass says where they go.

import { watchAnimation, watchXrSessions } from "./animation.js";
import { watchCopies } from "../timing/copies.js";
import { watchCpuWork } from "../timing/cpu-lane.js";
import { streamsByOwner, watchDevices } from "./devices.js";
import { Faults } from "../usage/faults.js";
import { limitsOf, watchResources } from "../usage/resources.js";
import { watchFeatures } from "../timing/features.js";
import { guarded, whileAwake, whileTiming } from "./hooks.js";
import { watchMeasures } from "../timing/marks.js";
import { watchObjects } from "../naming/objects.js";
import { learnPassMembers, watchPasses } from "../timing/passes.js";
import { state } from "./state.js";
import { busyStreams, Stream } from "../timing/stream.js";
import { watchWaits } from "../timing/waits.js";

export class Probe {
  /**
   * Weak, so that a device that the page drops can be freed.
   * @type {Map<WeakRef<Stream>, import("../timing/cpu-lane.js").CpuLane>}
   */
  streamRefs = new Map();
  streamsSeen = 0;
  nextCause = "start";
  /** Why timing failed. */
  fault = "";

  /** @type {import("../timing/outbox.js").Post} */
  post = (kind, body) => this.send(kind, body);

  faults = new Faults(this.post);

  /** @param {string} stream Its device is gone, and so are its objects. */
  tellClosed = (stream) =>
    guarded(() => this.post("Submitted", { stream, frames: [], usage: [["closed"]] }));

  /** For the devices that the page drops. */
  dropped = new FinalizationRegistry(this.tellClosed);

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
    watchCopies();
    this.faults.watchScopes();
    watchFeatures();
    watchAnimation(() => {
      for (const stream of busyStreams) stream.endFrame();
    });
    // Devices share the thread, so a slow call for one can explain a hitch of any.
    /** @type {Parameters<typeof watchCpuWork>[1]} */
    const note = (kind, name, startMs, ms, bytes) => {
      for (const lane of this.streamRefs.values()) lane.add(kind, name, startMs, ms, bytes);
    };
    watchCpuWork(streamsByOwner, note);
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
  }

  /** @type {(device: GPUDevice, adapter: GPUAdapter, supported: boolean) => unknown} */
  open(device, adapter, supported) {
    watchXrSessions();
    const id = String(++this.streamsSeen);
    const stream = new Stream(id, device, supported, this.post, () => {
      this.faults.send();
      this.afterBatch();
    });
    this.faults.watch(device);
    this.dropped.register(stream, id);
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
      limits: limitsOf(device),
    });
    this.nextCause = "start";
    device.lost.then((info) => this.lose(stream, info)).catch(state.fail);
    this.opened(stream);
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
    this.tellClosed(stream.id);
  }

  /** @type {(stream: Stream, info: GPUDeviceLostInfo) => void} */
  lose(stream, info) {
    this.close(stream);
    if (info.reason === "destroyed") return;
    this.faults.add("device-lost", info.message);
    this.faults.send();
    HOSTED: {
      const message = "The page lost its GPU device. Recording goes on if it makes another.";
      this.post("Problem", { cause: "device_lost", message, detail: info.message });
    }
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

  // What a subclass fills in.

  /** @type {(kind: string, body: any) => void} */
  send(_kind, _body) {}

  /** @param {Stream} _stream */
  opened(_stream) {}

  /** The state of timing may have changed. */
  report() {}

  afterBatch() {}

  /** Frames are about to be timed. */
  wake() {}

  /** The page has submitted work although it is held. */
  stopHere() {}
}
