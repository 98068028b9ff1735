// The probe in a browser that is the user's, where the page outlives the host. It leaves when it is
// told to, or when the host falls silent, and can come back to the devices that it has seen.

import { whileAwake } from "../core/hooks.js";
import { startProbe } from "../core/main.js";
import { later, state } from "../core/state.js";
import { unhookAll } from "./unhook.js";

/** @import { Extend, Settings } from "../core/main.js" */

/** @typedef {{lease_s: number | null, returns: boolean}} Visit As in `probe_code.py`. */

const COME_BACK = JSON.stringify({ kind: "ComeBack" });

/** @type {(probe: Parameters<Extend>[0], visit: Visit) => void} */
function makeRemovable(probe, { lease_s: leaseS }) {
  const { post, sendText, receive, wake } = probe;
  /** @type {Map<string, object>} What the host was told of each stream, by its id. */
  const openings = new Map();
  /** @type {(() => void) | undefined} Set while the probe is away. */
  let rehook;
  let silentS = 0;

  function leave() {
    probe.extension?.receive({ kind: "Replay", action: "thaw" });
    probe.setHeld(false);
    probe.setTiming(false);
    probe.sendText = () => {};
    state.asleep = true;
    whileAwake.switch(false);
    probe.streams.forEach((stream) => stream.endFrame());
    rehook = unhookAll();
  }

  function comeBack() {
    rehook?.();
    rehook = undefined;
    Object.assign(probe, { sendText, lastStatus: "" });
    for (const { id, usage } of probe.streams) {
      // What the page made and freed meanwhile is unknown, so any figure of memory would be wrong.
      usage.take();
      usage.push = () => {};
      post("StreamOpened", openings.get(id) ?? {});
    }
    probe.setTiming(true);
  }

  // In ticks, so that a long task or a stop in the debugger does not pass for the host's silence.
  function checkLease() {
    if (rehook || leaseS === null) return;
    if (++silentS <= leaseS) return later(1000, checkLease);
    const message = `GPU Lens was silent for ${leaseS} s, so its probe has left the page.`;
    post("Problem", { cause: "internal", message });
    leave();
  }

  probe.post = (kind, /** @type {any} */ body) => {
    if (kind === "StreamOpened") openings.set(body.stream.id, body);
    post(kind, body);
  };
  // A device that was asked for before it left may still arrive.
  probe.wake = () => void (rehook || wake.call(probe));
  probe.receive = (text) => {
    silentS = 0;
    if (rehook) return void (text === COME_BACK && comeBack());
    if (text === "leave") leave();
    else if (text !== "stay") receive.call(probe, text);
  };
  checkLease();
}

/**
 * As `startProbe`, in GPU Lens's own browser or in the user's.
 * @param {Settings & {visit?: Visit}} settings
 * @param {Extend} [extend]
 */
export function startInjected(settings, extend) {
  const { visit } = settings;
  if (!visit) return startProbe(settings, extend);
  if (visit.returns) /** @type {any} */ (globalThis)[Symbol.for(settings.inlet)]?.(COME_BACK);
  startProbe(settings, (probe) => {
    makeRemovable(probe, visit);
    return extend?.(probe) ?? { opened() {}, receive() {} };
  });
}
