// Tells a frame's work from its awaits, on a page whose frame goes on after its animation callback
// has returned. A page that does everything inside the callback pays nothing for this.

import { later, now } from "../core/state.js";
import { task } from "../core/task.js";

/** After GPU calls outside a callback, the probe looks for the end of this many callbacks' tasks. */
const WATCHED_TICKS = 30;
/** No browser says when a timer's or a message's task began, so the probe checks this often. */
const CHECK_EVERY_MS = 4;
const CHECK_FOR_MS = 500;

/** The thread's time since the latest animation frame began. */
export class ThreadTime {
  /** Between the frame's tasks. */
  idleMs = 0;
  /** The part of that in which the frame waited: for the GPU, or with no next frame asked for. */
  waitMs = 0;
  /** `waitMs`, when the next frame was last known to depend on a wait. */
  blockedMs = 0;
  /** The length of the frame's later tasks that have ended. */
  endedTasksMs = 0;
  /** When the one under way began, or 0. */
  taskStartMs = 0;
  taskEndMs = 0;
  /** When the page's code last returned from calling WebGPU, in its latest task. */
  returnedMs = 0;
  ticksToWatch = WATCHED_TICKS;
  /** A check that is overdue shows that the thread has been busy since it was due. */
  checkDueMs = Infinity;
  checkUntilMs = 0;

  /** The work of the frame's later tasks so far. */
  get laterWorkMs() {
    return this.endedTasksMs + (this.taskStartMs && now() - this.taskStartMs);
  }

  beginFrame() {
    this.idleMs = this.waitMs = this.blockedMs = this.endedTasksMs = this.taskStartMs = 0;
  }

  /**
   * The page is at work outside its callback.
   * @param {number} callbackEndMs
   * @param {boolean} blocked The page has not asked for its next frame.
   * @param {boolean} [afterGpuWait] Such a wait is ending now. Otherwise the page is calling WebGPU.
   */
  resume(callbackEndMs, blocked, afterGpuWait) {
    if (blocked || !afterGpuWait) this.ticksToWatch = WATCHED_TICKS;
    if (!afterGpuWait && (this.taskStartMs || task.ticked)) return;
    // A wait can end before the probe has heard that the task before it did.
    if (this.taskStartMs || task.ticked) this.endTask();
    const timeMs = now();
    const freeMs = this.workEndMs(Math.max(callbackEndMs, task.endMs, this.taskEndMs));
    this.returnedMs = 0;
    this.taskStartMs = Math.max(freeMs, afterGpuWait ? timeMs : Math.min(timeMs, this.checkDueMs));
    const gapMs = this.taskStartMs - freeMs;
    this.idleMs += gapMs;
    if (blocked || afterGpuWait) this.waitMs += gapMs;
    if (blocked) this.blockedMs = this.waitMs;
    later(0, () => this.endTask(), "user-blocking");
    if (afterGpuWait) return;
    this.checkUntilMs = timeMs + CHECK_FOR_MS;
    if (this.checkDueMs === Infinity) this.check();
  }

  endTask() {
    this.taskEndMs = now();
    if (this.taskStartMs) this.endedTasksMs += this.workEndMs(this.taskEndMs) - this.taskStartMs;
    this.taskStartMs = 0;
  }

  /**
   * A short time between the return of the page's code and its task's end is the browser's, which
   * sends the calls to the GPU. It belongs to the wait.
   * @param {number} taskEndMs
   */
  workEndMs(taskEndMs) {
    return taskEndMs - this.returnedMs < CHECK_EVERY_MS ? this.returnedMs : taskEndMs;
  }

  check() {
    const goOn = now() < this.checkUntilMs;
    this.checkDueMs = goOn ? now() + CHECK_EVERY_MS : Infinity;
    if (goOn) later(CHECK_EVERY_MS, () => this.check(), "user-blocking");
  }
}
