// Starts the two workers, and carries messages between them.
import { startDashboard } from "./dashboard-link.js";
import { openMailbox } from "./mailbox.js";
import { runScene } from "./scene-runner.js";

const query = new URLSearchParams(location.search);
// `gpulens attach` stands in for the engine, and brings another page's frames.
const attached = query.has("attach");

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} id
 * @returns {(activity: string | null, failed?: boolean) => void} Null hides the display.
 */
function loadingDisplay(id) {
  const display = element(id);
  return (activity, failed = false) => {
    display.hidden = activity === null;
    display.classList.toggle("failed", failed);
    /** @type {HTMLElement} */ (display.querySelector("span")).textContent = activity;
  };
}

document.body.classList.toggle("attached", attached);
/** @param {string} report */
const onReport = (report) => toDashboard(report);
const toSource = attached
  ? openMailbox(onReport)
  : runScene(query, onReport, loadingDisplay("engine-loading"));
const toDashboard = startDashboard({
  onCommand: toSource,
  onActivity: loadingDisplay("dashboard-loading"),
});
