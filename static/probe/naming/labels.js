// Takes counters out of labels, and leaves other numbers in: `frame 812 blur 2` becomes
// `frame blur 2`. Only time can tell the two apart: a counter's values never come back.

const LONGEST_LABEL = 200;
const NUMBER = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+(?:\.\d+)?/gi;
const GAP = "\0";
/** How long a frame waits to learn whether a number in one of its labels is a counter. */
const LEARNING_MS = 1000;
/** A number whose values do come back is still a counter if this many frames bring new ones. */
const MOST_NOVEL_FRAMES = 128;
const MOST_LABELS = 32768;

/** @param {string} text */
export function shortened(text) {
  return text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1)}…` : text;
}

/** The labels that differ only in their numbers. */
class Family {
  /** Frames that brought a label that had not been seen before. */
  novelFrames = 0;
  lastNovelFrame = -1;
  repeated = false;
  /** @type {boolean[]} Which of the numbers change from frame to frame. */
  varying = [];

  /**
   * @param {string[]} firstNumbers
   * @param {number} firstSeenMs
   */
  constructor(firstNumbers, firstSeenMs) {
    this.firstNumbers = firstNumbers;
    this.firstSeenMs = firstSeenMs;
  }

  get counts() {
    return this.novelFrames >= (this.repeated ? MOST_NOVEL_FRAMES : 2);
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
  }

  /** @param {number} timeMs */
  settled(timeMs) {
    const { family } = this;
    return !family || family.repeated || timeMs - family.firstSeenMs > LEARNING_MS;
  }

  /** Its text without counters. Empty if that leaves nothing. */
  stable() {
    const { family, text } = this;
    if (!family?.counts) return text;
    let field = 0;
    return text
      .replace(NUMBER, (number) => (family.varying[field++] ? GAP : number))
      .replace(/[([]\0[)\]]/g, GAP)
      .replace(/[\s_\-#:=.@/]*\0[\s_\-#:=.@/\0]*/g, " ")
      .trim();
  }
}

/** The labels of one device. */
export class Labels {
  /** @type {Map<string, Label>} */
  known = new Map();
  /** @type {Map<string, Family>} */
  families = new Map();

  /**
   * @param {string} text
   * @param {{number: number, startMs: number}} frame The frame that uses it.
   * @returns {Label}
   */
  see(text, frame) {
    text = shortened(text);
    let label = this.known.get(text);
    if (label) {
      if (label.family && label.firstFrame !== frame.number) label.family.repeated = true;
      return label;
    }
    if (this.known.size >= MOST_LABELS) this.known.clear();
    label = new Label(text, this.familyOf(text, frame), frame.number);
    this.known.set(text, label);
    return label;
  }

  /**
   * @param {string} text A label that is new.
   * @param {{number: number, startMs: number}} frame
   */
  familyOf(text, frame) {
    const numbers = text.match(NUMBER);
    if (!numbers) return undefined;
    const pattern = text.replace(NUMBER, GAP);
    if (this.families.size >= MOST_LABELS) this.families.clear();
    const family = this.families.get(pattern) ?? new Family(numbers, frame.startMs);
    this.families.set(pattern, family);
    if (family.lastNovelFrame !== frame.number) {
      family.lastNovelFrame = frame.number;
      family.novelFrames++;
      numbers.forEach((number, at) => (family.varying[at] ||= number !== family.firstNumbers[at]));
    }
    return family;
  }
}
