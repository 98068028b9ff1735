// The waits and measures of a page that does not animate. Python finds its runs from these.

import { after, whileTiming } from "../core/hooks.js";
import { now } from "../core/state.js";
import { noteInTask, task } from "../core/task.js";

/** @import { Post } from "./outbox.js" */
/** @import { Stream } from "./stream.js" */

/** The thread's last submit, unless an animation made it. Its device may be gone by now. */
export const lastLone = { stream: "", submits: 0, atMs: -Infinity };

/** @type {WeakMap<Stream, number>} How many submits each had made when its last wait ended. */
const waitedAt = new WeakMap();

/** @param {Stream} stream */
export const hasJustWaited = (stream) => waitedAt.get(stream) === stream.framesSeen;

/**
 * @param {Stream | undefined} stream
 * @param {"readback" | "queue" | "scope" | "held"} kind
 * @returns {(() => void) | undefined} To call just before the page goes on.
 */
export function beginWait(stream, kind) {
  if (!stream?.lone) return undefined;
  const [startMs, before, unbroken] = [now(), stream.framesSeen, task.working];
  return () => {
    const { outbox, framesSeen } = stream;
    outbox.marks.push({ kind, start_ms: startMs, end_ms: now(), before, by_end: framesSeen, unbroken });
    if (kind === "scope") waitedAt.delete(stream);
    else waitedAt.set(stream, framesSeen);
    // If this is what the page was waiting for, it may be about to end.
    if (framesSeen === before) outbox.sendMarks();
    else stream.sendSoon();
    noteInTask("working");
  };
}

/** @param {Post} post */
export function watchMeasures(post) {
  const noteMeasure = after((_performance, _args, /** @type {PerformanceMeasure} */ entry) => {
    const { stream, submits, atMs } = lastLone;
    if (!(entry?.startTime <= atMs)) return;
    const times = { start_ms: entry.startTime, end_ms: entry.startTime + entry.duration };
    const mark = { kind: "measure", name: entry.name, ...times, by_end: submits };
    post("Marks", { stream, marks: [mark] });
  });
  whileTiming.add(Performance.prototype, "measure", noteMeasure);
}
