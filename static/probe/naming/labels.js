// Takes counters out of labels, and leaves other numbers in: `frame 812 blur 2` becomes
// `frame blur 2`. Only time can tell the two apart: a counter's values never come back, and those
// of a layer do, with the next token.

const LONGEST_LABEL = 200;
const NUMBER = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+(?:\.\d+)?/gi;
const GAP = "\0";
/** How long a frame waits to learn whether a number in one of its labels is a counter. */
const LEARNING_MS = 1000;
/** With no animation each submit is a frame, and one round of a model's layers may take many. */
const LEARNING_WITHOUT_ANIMATION_MS = 3000;
/** A number whose values do come back is still a counter if this many frames bring new ones. */
const MOST_NOVEL_FRAMES = 128;
const MOST_LABELS = 32768;
/** What stands before a number that says where in a model a pass is. */
const LAYER_WORD = /(layer|block|blk)s?[\W_]*$/i;
/** A number that only looks like a layer's is a counter after this many values that never recur. */
const MOST_LAYERS = 4096;

/** @typedef {Pick<import("../timing/frame.js").Frame, "number" | "startMs" | "animation">} Use */

/** @param {string} text */
export function shortened(text) {
  return text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1)}…` : text;
}

/** One place for a number in a family of labels. */
class Field {
  /** @type {Map<string, number>} The frame in which each value was first seen. */
  values = new Map();
  lastValue = "";
  /** Whether it has gone back to the value of an earlier frame. */
  cycles = false;
  /** Frames that brought a new value: since it first went back, if it has. */
  novelFrames = 0;
  lastNovelFrame = -1;

  /** @param {string} textBefore */
  constructor(textBefore) {
    this.likeALayer = LAYER_WORD.test(textBefore);
  }

  /** @type {(value: string, frame: Use) => void} */
  see(value, frame) {
    const firstFrame = this.values.get(value);
    if (firstFrame === undefined) {
      if (this.values.size < MOST_LABELS) this.values.set(value, frame.number);
      // A submit that holds several values is a stretch of a model, more often than not.
      if (this.lastNovelFrame === frame.number) this.likeALayer ||= !frame.animation;
      else this.novelFrames++;
      this.lastNovelFrame = frame.number;
    } else if (!this.cycles && value !== this.lastValue && firstFrame !== frame.number) {
      this.cycles = true;
      this.novelFrames = 0;
    }
    this.lastValue = value;
  }

  /** @param {boolean} repeated Whether any label of the family has been in two frames. */
  counts(repeated) {
    if (this.cycles) return this.novelFrames >= MOST_NOVEL_FRAMES;
    if (this.likeALayer) return this.values.size > MOST_LAYERS;
    return this.novelFrames >= (repeated ? MOST_NOVEL_FRAMES : 2);
  }
}

/** The labels that differ only in their numbers. */
class Family {
  repeated = false;

  /**
   * @param {string} pattern
   * @param {Use} frame
   */
  constructor(pattern, frame) {
    this.fields = pattern.split(GAP).map((textBefore) => new Field(textBefore));
    this.fields.pop();
    this.learnedMs =
      frame.startMs + (frame.animation ? LEARNING_MS : LEARNING_WITHOUT_ANIMATION_MS);
  }

  /** @param {number} timeMs */
  settled(timeMs) {
    if (timeMs > this.learnedMs) return true;
    return this.repeated && this.fields.every((field) => field.cycles || field.novelFrames < 2);
  }
}

export class Label {
  /**
   * @param {string} text
   * @param {Family | undefined} family None if it has no number.
   * @param {number} firstFrame
   */
  constructor(text, family, firstFrame) {
    this.text = text;
    this.family = family;
    this.firstFrame = firstFrame;
    /** @type {string[]} */
    this.numbers = (family && text.match(NUMBER)) ?? [];
  }

  /** @param {number} timeMs */
  settled(timeMs) {
    return this.family?.settled(timeMs) ?? true;
  }

  /** Its text without counters. Empty if that leaves nothing. */
  stable() {
    const { family, text } = this;
    if (!family?.fields.some((field) => field.counts(family.repeated))) return text;
    let at = 0;
    return text
      .replace(NUMBER, (number) => (family.fields[at++].counts(family.repeated) ? GAP : number))
      .replace(/[([]\0[)\]]/g, GAP)
      .replace(/[\s_\-#:=.@/]*\0[\s_\-#:=.@/\0]*/g, " ")
      .trim();
  }
}

/** @type {WeakMap<Label, RegExp>} */
const counterPatterns = new WeakMap();

/**
 * Whether a text is a label's own but for its counters, once those have been learned. Babylon.js
 * puts the frame's number into every label, and reading each afresh would double the probe's cost.
 * @type {(label: Label, text: string, timeMs: number) => boolean}
 */
export function differsInCounters(label, text, timeMs) {
  const { family } = label;
  if (!family || timeMs <= family.learnedMs) return false;
  let pattern = counterPatterns.get(label);
  if (!pattern) {
    let at = 0;
    const source = label.text
      .replace(NUMBER, (number) => (family.fields[at++].counts(family.repeated) ? GAP : number))
      .replace(/[^\w\0]/g, "\\$&")
      .replaceAll(GAP, `(?:${NUMBER.source})`);
    counterPatterns.set(label, (pattern = new RegExp(`^${source}$`)));
  }
  return pattern.test(text);
}

/** The labels of one device. */
export class Labels {
  /** @type {Map<string, Label>} */
  known = new Map();
  /** @type {Map<string, Family>} */
  families = new Map();

  /**
   * @param {string} text
   * @param {Use} frame The frame that uses it.
   * @returns {Label}
   */
  see(text, frame) {
    text = shortened(text);
    let label = this.known.get(text);
    if (!label) {
      if (this.known.size >= MOST_LABELS) this.known.clear();
      label = new Label(text, this.familyOf(text, frame), frame.number);
      this.known.set(text, label);
    }
    const { family, numbers } = label;
    if (!family) return label;
    family.repeated ||= label.firstFrame !== frame.number;
    for (let at = 0; at < numbers.length; at++) family.fields[at].see(numbers[at], frame);
    return label;
  }

  /**
   * @param {string} text A label that is new.
   * @param {Use} frame
   */
  familyOf(text, frame) {
    const pattern = text.replaceAll(GAP, " ").replace(NUMBER, GAP);
    if (!pattern.includes(GAP)) return undefined;
    if (this.families.size >= MOST_LABELS) this.families.clear();
    const family = this.families.get(pattern) ?? new Family(pattern, frame);
    this.families.set(pattern, family);
    return family;
  }
}
