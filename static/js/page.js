// Starts the two workers, and carries messages between them.
import { startDashboard } from "./dashboard-link.js";
import { followSize, startEngine } from "./engine-link.js";
import { openMailbox } from "./mailbox.js";

const DEFAULT_SCENE = "shadows";
const query = new URLSearchParams(location.search);
// `gpulens attach` stands in for the engine, and brings another page's frames.
const attached = query.has("attach");

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} id
 * @returns {(stage: string | null, failed?: boolean) => void} Null hides the display.
 */
function loadingDisplay(id) {
  const display = element(id);
  return (stage, failed = false) => {
    display.hidden = stage === null;
    display.classList.toggle("failed", failed);
    /** @type {HTMLElement} */ (display.querySelector("span")).textContent = stage;
  };
}

/** @param {(report: string) => void} onReport */
function runScene(onReport) {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  const send = startEngine(canvas, { onReport, onStage: loadingDisplay("engine-loading") });
  followSize(canvas, send);
  const { scene, timing, ...parameters } = Object.fromEntries(query);
  const load = scene ? { name: scene, parameters } : { name: DEFAULT_SCENE };
  send(JSON.stringify({ kind: "LoadScene", ...load }));
  if (timing === "on") send(JSON.stringify({ kind: "SetTiming", enabled: true }));
  return send;
}

document.body.classList.toggle("attached", attached);
/** @param {string} report */
const onReport = (report) => toDashboard(report);
const toSource = attached ? openMailbox(onReport) : runScene(onReport);
const toDashboard = startDashboard({
  attached,
  onCommand: toSource,
  onStage: loadingDisplay("dashboard-loading"),
});
