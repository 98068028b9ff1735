// Keeps the work that a page waits for. It may end the moment that its wait is over: destroy the
// device, leave, or have its worker terminated. So the timestamps are read back right behind that
// work, and have gone to the host by the time that the page's promise settles.

import { animation, drivingAnimation } from "../core/animation.js";
import { after, guarded, whileTiming } from "../core/hooks.js";
import { state } from "../core/state.js";
import { timeMap } from "./cpu-lane.js";
import { beginWait, hasJustWaited } from "./marks.js";
import { encodings } from "./passes.js";

/** @import { CpuLane } from "./cpu-lane.js" */
/** @import { Stream } from "./stream.js" */
/** @import { Readback } from "./readback.js" */

/**
 * What must come back before a wait is over. With no readback, it already has.
 * @typedef {{stream: Stream, readback: Readback | undefined}} Awaited
 */

/** @type {WeakMap<GPUBuffer, Awaited | undefined>} For the submit that last filled each. */
export const awaitedThrough = new WeakMap();

/** @type {{awaited: Awaited | undefined, settle: () => void}[]} In the browser's own order. */
const line = [];

function advance() {
  while (line.length) {
    const { awaited, settle } = line[0];
    if (awaited?.readback && !awaited.readback.done) return awaited.readback.whenDone(advance);
    line.shift();
    if (awaited) guarded(() => awaited.stream.secure());
    settle();
    animation.waits--;
  }
}

/**
 * A promise that settles like the browser's, and keeps its place among the others.
 * @param {Promise<unknown>} promise
 * @param {Awaited} [awaited]
 * @param {"readback" | "queue" | "scope"} [kind]
 * @param {() => void} [onFulfilled]
 * @param {GPUBuffer} [mapped]
 */
function inTurn(promise, awaited, kind, onFulfilled, mapped) {
  // A loop may begin each frame by waiting for the last, and submit only after that.
  if (kind) animation.drives();
  // While no promise is in the line or will be, no other can overtake one.
  if (!awaited && !onFulfilled && !animation.waits && kind !== "queue") return promise;
  animation.waits++;
  const endWait = kind && guarded(() => beginWait(awaited?.stream, kind));
  return new Promise((resolve, reject) => {
    /** @type {(entry: (typeof line)[number]) => unknown} */
    const join = (entry) => line.push(entry) === 1 && advance();
    promise.then(
      (value) => {
        if (onFulfilled) guarded(onFulfilled);
        const wasMapped = mapped?.mapState === "mapped";
        const settle = () => {
          if (endWait) guarded(endWait);
          if (kind) guarded(() => drivingAnimation()?.noteWork(true));
          // The page may have unmapped it during the moment for which the promise was kept.
          if (!wasMapped || mapped.mapState === "mapped") return resolve(value);
          reject(
            new DOMException("Buffer was unmapped before mapping was resolved.", "AbortError"),
          );
        };
        join({ awaited, settle });
      },
      (error) => join({ awaited: undefined, settle: () => reject(error) }),
    );
  });
}

/**
 * @param {WeakMap<object, Stream>} streamsByOwner
 * @param {CpuLane["add"]} note
 */
export function watchWaits(streamsByOwner, note) {
  whileTiming.add(
    GPUQueue.prototype,
    "onSubmittedWorkDone",
    (original) =>
      function (...args) {
        if (!state.timing) return original.apply(this, args);
        drivingAnimation()?.noteReturn();
        const awaited = guarded(() => streamsByOwner.get(this)?.readAhead());
        return inTurn(original.apply(this, args), awaited, "queue");
      },
  );
  whileTiming.add(
    GPUBuffer.prototype,
    "mapAsync",
    (original) =>
      function (...args) {
        if (!state.timing || !(this instanceof GPUBuffer)) return original.apply(this, args);
        drivingAnimation()?.noteReturn();
        const onMapped = guarded(() => timeMap(note, this, args));
        const promise = original.apply(this, args);
        return inTurn(promise, awaitedThrough.get(this), "readback", onMapped, this);
      },
  );
  whileTiming.add(
    GPUDevice.prototype,
    "popErrorScope",
    (original) =>
      function (...args) {
        const promise = original.apply(this, args);
        // onnxruntime-web ends each run by asking for its errors, which is one more round trip.
        const stream = state.timing ? streamsByOwner.get(this) : undefined;
        if (!stream?.lone || !hasJustWaited(stream)) return inTurn(promise);
        return inTurn(promise, { stream, readback: undefined }, "scope");
      },
  );

  // A map waits only for the submit that filled its buffer, and the page may have queued much more
  // by the time that it asks. So the readback cannot be left until then.
  /** @type {Record<string, (args: any[]) => GPUBuffer>} */
  const destinations = {
    copyBufferToBuffer: (args) => (args[1] instanceof GPUBuffer ? args[1] : args[2]),
    copyTextureToBuffer: (args) => args[1].buffer,
    clearBuffer: (args) => args[0],
  };
  const { MAP_READ } = GPUBufferUsage;
  for (const [name, destination] of Object.entries(destinations)) {
    const noteFilled = after((encoding, args) => {
      const buffer = destination(args);
      if (buffer.usage & MAP_READ) (encoding.filled ??= []).push(buffer);
    }, encodings);
    whileTiming.add(GPUCommandEncoder.prototype, name, noteFilled);
  }
}
