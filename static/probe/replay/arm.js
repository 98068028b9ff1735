// Makes a probe ready to replay: follows the page's queues, and answers the host's requests.

import { animation } from "../core/animation.js";
import { streamsByOwner } from "../core/devices.js";
import { after, forward, guarded, hook } from "../core/hooks.js";
import { later, now, state } from "../core/state.js";
import { watchEngines } from "../engines/engines.js";
import { beginWait } from "../timing/marks.js";
import { watchCreations } from "./calls/creations.js";
import { keepCatalog, picked } from "./catalog.js";
import { copiedBytes, stepsByBuffer, watchCommands } from "./commands.js";
import { rawMethods } from "./raw.js";
import { Replay } from "./replay.js";
import { externalSources } from "./recording.js";
import { resourceOf } from "./touches.js";
import { uploadedRegion } from "./uploads.js";
import {
  addCopyUsages,
  asked,
  BUFFER,
  copyEnds,
  isBuffer,
  refusingUnaskedCopies,
} from "./usages.js";
import { usesOf, watchUses } from "./uses.js";
import { watchLayers } from "./webxr.js";

/** @import { Wrap } from "../core/hooks.js" */
/** @import { Stream } from "../timing/stream.js" */
/** @import { Step } from "./commands.js" */
/** @import { Rules } from "./backup.js" */
/** @import { Habits, Wanted } from "./replay.js" */

/** The host asks again far sooner, so by now it has gone. */
const FORSAKEN_MS = 60000;

/** @type {Replay | undefined} */
let replay;
/** @type {(() => void)[]} Lets the page know of waits that ended while it was held. */
const heldWaits = [];
/** @type {WeakMap<object, Habits>} By stream. */
const habits = new WeakMap();
let lastHeardMs = 0;
let unanswered = 0;

/** @param {Stream} stream */
function habitsOf(stream) {
  let known = habits.get(stream);
  if (!known) habits.set(stream, (known = { waits: false, betweenRuns: true, lastSubmitMs: 0 }));
  return known;
}

/** @type {(owner: any) => Replay | undefined} For a device or a queue. */
const replayOf = (owner) =>
  replay && !replay.over && streamsByOwner.get(owner) === replay.stream ? replay : undefined;

/** @param {boolean} on */
function hold(on) {
  if (on === state.frozen) return;
  state.frozen = on;
  if (on) {
    // The run that is kept waiting has no time of its own.
    const end = state.timing && beginWait(replay?.stream, "held");
    if (end) heldWaits.unshift(end);
    return watchHost();
  }
  if (!state.held) animation.release();
  for (const release of heldWaits.splice(0)) release();
}

function thaw() {
  replay?.end();
  replay = undefined;
  hold(false);
}

function watchHost() {
  lastHeardMs = now();
  later(FORSAKEN_MS, function check() {
    if (!state.frozen) return;
    if (!unanswered && now() - lastHeardMs >= FORSAKEN_MS) thaw();
    else later(FORSAKEN_MS / 4, check);
  });
}

/** @type {(own: Replay, name: string, args: any[]) => (() => void) | undefined} */
function beforeQueueWork(own, name, args) {
  if (name === "submit") {
    /** @type {(Step[] | null | undefined)[]} */
    const lists = Array.isArray(args[0]) ? args[0].map(stepsByBuffer.get) : [];
    const steps = lists.includes(null) ? undefined : lists.flatMap((list) => list ?? []);
    const start = own.recording?.steps.length ?? 0;
    const afterwards = own.beforeWork(steps, own.stream.frame);
    own.log?.noteSubmit(steps ?? [], start, own.recording?.steps.length ?? 0);
    return afterwards;
  }
  const place = copyEnds(name, args)[1] ?? -1;
  const destination = resourceOf(args[place]);
  if (!destination) throw new Error(`replay does not know what ${name}() writes`);
  const { recording } = own;
  // An upload to what the frame has not used yet might as well have come before the frame. Leaving
  // it out spares a copy of the weights, where a model is loaded and at once run.
  if (!recording?.used.has(destination)) return undefined;
  if (isBuffer(destination)) {
    const data = copiedBytes(args[2], args[3], args[4]);
    return own.beforeWork([{ on: "queue", calls: [[name, [destination, args[1], data]]] }]);
  }
  /** @type {Step[]} */
  const steps = [{ on: "queue", calls: [[name, [{ texture: destination }]]] }];
  if (own.executor) return own.beforeWork(steps);
  recording.failIfDoomed(steps);
  return recording.addUpload(uploadedRegion(name, args, place, recording.copier));
}

/** @type {(name: string) => Wrap} For a method of a queue. */
const followingQueueWork = (name) => (original) =>
  function (...args) {
    const own = replayOf(this);
    let afterwards;
    try {
      afterwards = own && beforeQueueWork(own, name, args);
    } catch {
      // The arguments are wrong, which the browser is about to say in its own words.
      own?.beforeWork(undefined);
    }
    const stream = name === "submit" && streamsByOwner.get(this);
    if (stream) {
      const habit = habitsOf(stream);
      habit.betweenRuns = false;
      habit.lastSubmitMs = now();
    }
    try {
      const result = original.apply(this, args);
      if (own?.log) guarded(() => own.log?.noteUpload(name, this, args));
      return result;
    } catch (error) {
      own?.beforeWork(undefined);
      throw error;
    } finally {
      afterwards?.();
    }
  };

function watchQueues() {
  /** @type {(name: string) => Wrap} */
  const upload = (name) => (original) =>
    refusingUnaskedCopies(name)(followingQueueWork(name)(original));
  for (const name of Object.keys(rawMethods.GPUQueue)) {
    if (name === "onSubmittedWorkDone" || name === "writeBuffer") continue;
    hook(GPUQueue.prototype, name, name === "submit" ? followingQueueWork(name) : upload(name));
  }
  /** Buffers that were given COPY_DST unasked, so that a write to one has to be refused. */
  const unaskedDestinations = new WeakSet();
  const noteUnasked = after((_device, _args, buffer) => {
    if ((asked.get(buffer)?.added ?? 0) & BUFFER.DESTINATION) unaskedDestinations.add(buffer);
  });
  hook(GPUDevice.prototype, "createBuffer", noteUnasked);
  // A frame makes thousands of these, so between replays each goes straight to the browser.
  hook(GPUQueue.prototype, "writeBuffer", (original) => {
    const followed = upload("writeBuffer")(original);
    return function (buffer, offset, data, start, count) {
      if (replay || unaskedDestinations.has(buffer)) {
        return followed.apply(this, /** @type {any} */ (arguments));
      }
      return forward(original, this, arguments.length, buffer, offset, data, start, count);
    };
  });
}

/** @type {(owner: any, name: string, streamOf: (self: any, args: any[]) => unknown) => void} */
function watchWait(owner, name, streamOf) {
  hook(
    owner,
    name,
    (original) =>
      function (...args) {
        const promise = original.apply(this, args);
        const stream = /** @type {Stream | undefined} */ (streamOf(this, args));
        const log = stream && stream === replay?.stream ? replay.log : undefined;
        const endWait = log && guarded(() => log.noteWait(name, this));
        if (stream) {
          Object.assign(habitsOf(stream), { waits: true, betweenRuns: true });
          if (stream === replay?.stream) guarded(() => replay?.onWait());
        }
        if (!replay && !state.frozen) return promise;
        const submits = stream?.framesSeen;
        return promise.then(() => {
          endWait?.();
          const stopped = name === "mapAsync" && stream?.framesSeen === submits;
          if (stopped && stream === replay?.stream) guarded(() => replay?.onWait(true));
          if (state.frozen) return new Promise((go) => heldWaits.push(() => go(undefined)));
        });
      },
  );
}

function watchLifetimes() {
  for (const { prototype } of [GPUBuffer, GPUTexture]) {
    hook(
      prototype,
      "destroy",
      (original) =>
        function (...args) {
          const recording = replay?.recording;
          const mappable =
            isBuffer(this) && (this.usage & BUFFER.MAPPED || this.mapState !== "unmapped");
          if (!recording?.used.has(this) || mappable || asked.get(this)?.canvas)
            return original.apply(this, args);
          recording.doomed.add(this);
        },
    );
  }
  hook(
    GPUDevice.prototype,
    "importExternalTexture",
    after((device, [descriptor], texture) => {
      externalSources.set(texture, picked(descriptor, ["source", "colorSpace"]));
      // At once, since a playing video moves on by itself.
      const own = replayOf(device);
      if (!own?.executor) own?.recording?.quietly(() => own.recording?.keepVideo(texture));
    }),
  );
}

/**
 * @param {Stream} stream
 * @param {Rules} rules
 * @param {Wanted} wanted
 */
function begin(stream, rules, wanted) {
  thaw();
  watchLayers();
  return (replay = new Replay(stream, rules, habitsOf(stream), () => hold(true), wanted));
}

/**
 * @param {any} request
 * @param {Stream[]} streams
 * @param {Rules} rules
 * @returns {Promise<object>}
 */
async function answer({ action, stream: id, ...body }, streams, rules) {
  if (action === "freeze") {
    const stream = streams.find((each) => each.id === id);
    if (!stream) return { error: "its device is gone" };
    return (replay?.stream === stream ? replay : begin(stream, rules, body)).frozen;
  }
  if (action === "exchange") {
    const { requests, buffer, size } = body;
    return replay?.executor?.exchange(requests, buffer, size) ?? { error: "the frame was let go" };
  }
  if (action === "uses") return { uses: usesOf(body.resources, replay?.executor?.handles) };
  if (action === "hold") hold(true);
  else thaw();
  return {};
}

/**
 * Call before the probe's own hooks go in, so that these see what really reaches the browser.
 * @type {import("../core/main.js").Extend}
 */
export function arm(probe) {
  addCopyUsages();
  keepCatalog();
  watchEngines();
  watchCreations((device) => (device ? replayOf(device) : replay)?.log);
  watchUses();
  watchCommands();
  watchQueues();
  watchLifetimes();
  watchWait(GPUQueue.prototype, "onSubmittedWorkDone", (queue) => streamsByOwner.get(queue));
  watchWait(GPUBuffer.prototype, "mapAsync", (buffer, [mode]) => {
    const device = mode === GPUMapMode.READ ? asked.get(buffer)?.device : undefined;
    return device && streamsByOwner.get(device);
  });
  hook(
    Performance.prototype,
    "measure",
    after((_self, _args, entry) => replay?.onMeasure(entry)),
  );
  /** @type {Rules} */
  const rules = probe.settings.replay;
  return {
    opened(stream) {
      const { catch_frame: firstFrame, wanted } = rules;
      if (firstFrame !== null && !replay?.executor) begin(stream, rules, { ...wanted, firstFrame });
    },
    async receive(request) {
      if (request.kind !== "Replay") return;
      unanswered++;
      const answering = answer(request, probe.streams, rules);
      const body = await answering.catch((error) => ({ error: String(error) }));
      unanswered--;
      lastHeardMs = now();
      if (request.id) probe.post("ReplayAnswer", { id: request.id, ...body });
    },
  };
}
