// Finds the line that makes an object. A stack costs more than the object, so few are taken.

const MOST_KINDS = 1024;
const MOST_IN_A_FRAME = 32;
/** On average, after the first frames. Objects whose size keeps changing are found only so. */
const FRAMES_TO_A_RANDOM_ONE = 8;
const EARLY_FRAMES = 64;
const DEPTH = 24;
const LONGEST = 4000;

const PageError = /** @type {any} */ (Error);
const { captureStackTrace } = PageError;

export class StackSampler {
  /** @type {Map<number, number>} How many objects of each kind have been made. */
  counts = new Map();
  frames = 0;
  taken = 0;
  made = 0;
  /** Which of this frame's objects gets one whatever its kind. */
  chosen = 0;

  nextFrame() {
    const due = ++this.frames < EARLY_FRAMES || this.frames % FRAMES_TO_A_RANDOM_ONE === 0;
    // The golden ratio visits every place in turn. A page may have seeded Math.random.
    this.chosen = due ? Math.floor(((this.frames * 0.6180339887) % 1) * this.made) + 1 : 0;
    this.taken = this.made = 0;
  }

  /**
   * The first, second, fourth, eighth... object of a kind gets one.
   * @param {number} kind The same for objects that are probably made by one line.
   * @param {Function} called The method that the page called.
   * @returns {string}
   */
  sample(kind, called) {
    if (this.counts.size >= MOST_KINDS && !this.counts.has(kind)) kind = 0;
    const count = (this.counts.get(kind) ?? 0) + 1;
    this.counts.set(kind, count);
    const due = (count & (count - 1)) === 0 && this.taken < MOST_IN_A_FRAME;
    if (++this.made !== this.chosen && !due) return "";
    this.taken++;
    return stackOfCallerOf(called);
  }
}

/** @param {Function} called */
export function stackOfCallerOf(called) {
  const { stackTraceLimit, prepareStackTrace } = PageError;
  const holder = { stack: "" };
  // `Reflect.set`, because the page may have frozen `Error`. Its own formatter must not run.
  if (prepareStackTrace && !Reflect.set(PageError, "prepareStackTrace", undefined)) return "";
  if (stackTraceLimit !== undefined) Reflect.set(PageError, "stackTraceLimit", DEPTH);
  try {
    captureStackTrace?.(holder, called);
    return String(holder.stack).slice(0, LONGEST);
  } finally {
    if (stackTraceLimit !== undefined) Reflect.set(PageError, "stackTraceLimit", stackTraceLimit);
    if (prepareStackTrace) Reflect.set(PageError, "prepareStackTrace", prepareStackTrace);
  }
}
