// The page's end of the dashboard worker: keeps BokehJS's document in step with Python's.
import { openTabsByKey, rememberFocus } from "./keyboard.js";

const FROM_PYTHON = "python";
const BASELINE_KEY = "gpulens.baseline";

/**
 * @param {object} options
 * @param {(command: string) => void} options.onCommand A protocol message for the source.
 * @param {(activity: string | null, failed?: boolean) => void} options.onActivity Null once shown.
 * @returns {(report: string) => void} Takes the source's protocol messages.
 */
export function startDashboard({ onCommand, onActivity }) {
  const worker = new Worker(new URL("./dashboard-worker.js", import.meta.url), {
    type: "module",
    name: "dashboard",
  });
  worker.postMessage({
    browser: navigator.userAgent,
    stored_baseline: withStorage((storage) => storage.getItem(BASELINE_KEY)) ?? "",
  });
  /** @param {string} kind */
  const post = (kind, text = "") => worker.postMessage({ kind, text });
  /** @param {unknown} error */
  const fail = (error) =>
    onActivity(`The dashboard failed. Reload the page to try again.\n\n${error}`, true);

  /** @type {any} */
  let bokehDocument;
  let applying = false;
  /** @type {unknown[]} */
  const changes = [];
  // Patches may arrive while BokehJS is still loading or embedding.
  let turn = loadScripts();

  /** @param {any} event */
  function sendChange(event) {
    if (applying || event.setter_id === FROM_PYTHON) return;
    // What one action changes, such as a file's name and contents, reaches Python together.
    if (changes.push(event) > 1) return;
    queueMicrotask(() =>
      post("patch", JSON.stringify(bokehDocument.create_json_patch(changes.splice(0)))),
    );
  }

  /** @param {{kind: string, text: string}} message */
  async function show({ kind, text }) {
    const body = JSON.parse(text);
    const restoreFocus = rememberFocus();
    try {
      if (kind === "embed") {
        const { Bokeh } = /** @type {any} */ (window);
        const placed = { ...body.item, roots: body.slots, root_ids: Object.keys(body.slots) };
        await Bokeh.embed.embed_items(body.documents, [placed]);
        bokehDocument = Bokeh.documents.at(-1);
        bokehDocument.on_change(sendChange, false);
        openTabsByKey();
        onActivity(null);
      } else {
        applying = true;
        bokehDocument.apply_json_patch(body);
        // BokehJS takes Python's new models for its own, and would send them back in full.
        bokehDocument.create_json_patch([]);
      }
    } finally {
      applying = false;
      // Python draws nothing new until this is painted, so a slow or hidden page skips redraws.
      requestAnimationFrame(() => {
        restoreFocus();
        post("painted");
      });
    }
  }

  worker.onmessage = ({ data }) => {
    if (data.kind === "command") onCommand(data.text);
    else if (data.kind === "baseline") {
      withStorage((storage) => storage.removeItem(BASELINE_KEY));
      withStorage((storage) => storage.setItem(BASELINE_KEY, data.text));
    } else if (data.kind) {
      turn = turn
        .then(() => show(data))
        .catch((error) => (bokehDocument ? console.error(error) : fail(error)));
    } else if (data.failure) fail(data.failure);
    else if (data.activity) onActivity(data.activity);
  };
  worker.onerror = (event) => {
    if (!bokehDocument) fail(event.message ?? "Its script could not be loaded.");
  };
  return (report) => post("report", report);
}

/**
 * Storage may be full or blocked, which only costs a baseline its way through a reload.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

async function loadScripts() {
  /** @type {{scripts: string[]}} */
  const { scripts } = await (await fetch("manifest.json")).json();
  const loads = scripts.map(
    (src) =>
      new Promise((onload, reject) => {
        const onerror = () => reject(new Error(`${src} could not be loaded.`));
        // Without `async` they download together and still run in order.
        const members = { src, async: false, onload, onerror };
        document.head.append(Object.assign(document.createElement("script"), members));
      }),
  );
  await Promise.all(loads);
}
