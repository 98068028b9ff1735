// `start` and `stop`. Whatever keeps a recording from holding anything is a note in its file, and a
// warning in the console: a page that records itself must work in every browser.

import { joinFamily } from "../core/animation.js";
import { guarded } from "../core/hooks.js";
import { state } from "../core/state.js";
import { Messages } from "./messages.js";
import { ScriptProbe } from "./probe.js";

export const OWN_KEY = Symbol.for("gpulens.script");
/** As `_INLET` in `probe_code.py`. */
const HOST_KEY = Symbol.for("gpulens.probe");

/** Quoted, the messages can take twice as much, and a file may hold 256 MiB. */
const MOST_MEGABYTES = 128;

/** Why the script stays out of the way, if it does. */
function obstacle() {
  if (HOST_KEY in globalThis) return "GPU Lens itself is in this page, so the script is idle.";
  return globalThis.navigator?.gpu ? "" : "There is no WebGPU here. It needs https or localhost.";
}

export class Session {
  /** @type {Messages | undefined} */
  messages;
  /** Settles when the probe has ended its last recording. Undefined if it has. */
  ending = /** @type {Promise<unknown> | undefined} */ (undefined);
  onChange = () => {};

  /** @param {string} version */
  constructor(version) {
    this.version = version;
    if (obstacle()) return;
    const probe = (this.probe = new ScriptProbe());
    state.fail = (error) => probe.fail(error);
    this.family = joinFamily(OWN_KEY, version);
    guarded(() => probe.install());
  }

  /** @type {import("./gpulens.js").GpuLens["start"]} */
  start = ({ megabytes = 32 } = {}) => {
    if (!(megabytes >= 1 && megabytes <= MOST_MEGABYTES)) {
      throw new RangeError(`megabytes is ${megabytes}. Give 1 to ${MOST_MEGABYTES}.`);
    }
    if (this.messages) return;
    const messages = (this.messages = new Messages(megabytes * 1e6));
    const begin = () => {
      if (obstacle()) messages.note(obstacle());
      else guarded(() => this.probe?.begin(messages));
    };
    this.inTurn(begin);
    this.onChange();
  };

  stop = async () => {
    const { messages } = this;
    if (!messages) throw new Error("Nothing is being recorded. Call gpulens.start() first.");
    this.messages = undefined;
    this.onChange();
    await this.inTurn(() => this.probe?.end().catch(state.fail));
    return messages.toFile(this.version);
  };

  /** @param {() => Promise<void> | void} step Runs now, unless a recording is still ending. */
  inTurn(step) {
    const last = (this.ending = this.ending ? this.ending.then(step) : (step() ?? undefined));
    return last?.then(() => this.ending === last && (this.ending = undefined));
  }
}
