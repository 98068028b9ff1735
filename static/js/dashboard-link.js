// The page's end of the dashboard worker: keeps BokehJS's document in step with Python's.
import { hearActions } from "./actions.js";
import { rememberFocus } from "./focus.js";
import { removePreview, showPreview } from "./preview.js";
import { requests, storedBaseline } from "./requests.js";
import { mendWidgets, shareStyles } from "./widgets.js";

const FROM_PYTHON = "python";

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
    stored_baseline: storedBaseline(),
  });
  /** @param {string} kind */
  const post = (kind, text = "") => worker.postMessage({ kind, text });
  /** @param {unknown} error */
  function fail(error) {
    removePreview();
    onActivity(`The dashboard failed. Reload the page to try again.\n\n${error}`, true);
  }

  /** @type {any} */
  let bokehDocument;
  let applying = false;
  /** @type {unknown[]} */
  const changes = [];
  let patchesSent = 0;
  /** @type {Map<string, number>} The latest patch of ours that set each model's property. */
  const setIn = new Map();
  /** @param {any} event As a patch holds it. */
  const property = (event) => event.kind === "ModelChanged" && `${event.model.id} ${event.attr}`;
  const styled = shareStyles();
  /**
   * Patches may arrive while BokehJS is still loading or embedding. It loads when the worker starts
   * on its own libraries, so as not to hold up the first chart.
   * @type {Promise<unknown> | undefined}
   */
  let turn;
  hearActions((text, files) => {
    const buffers = files?.map(([, buffer]) => buffer) ?? [];
    worker.postMessage({ kind: "action", text, files }, buffers);
  });

  /** @param {any} event */
  function sendChange(event) {
    // A patch may lay a chart out anew, and its width is then the page's news, not an echo.
    if ((applying && event.attr !== "inner_width") || event.setter_id === FROM_PYTHON) return;
    // What one action changes, such as a file's name and contents, reaches Python together.
    if (changes.push(event) > 1) return;
    queueMicrotask(() => {
      const patch = bokehDocument.create_json_patch(changes.splice(0));
      patchesSent++;
      for (const key of patch.events.map(property)) if (key) setIn.set(key, patchesSent);
      post("patch", JSON.stringify(patch));
    });
  }

  /**
   * Where two changes of one property have crossed, Python will end on the page's, so the page
   * keeps it too.
   * @param {{events: any[], heard: number}} patch With how many of ours Python had by then.
   */
  function apply({ events, heard }) {
    for (const [key, number] of setIn) if (number <= heard) setIn.delete(key);
    const kept = events.filter((event) => !setIn.has(property(event) || ""));
    applying = true;
    try {
      bokehDocument.apply_json_patch({ events: kept });
      // BokehJS takes Python's new models for its own, and would send them back in full.
      bokehDocument.create_json_patch([]);
    } finally {
      applying = false;
    }
    // Typing sets only `value_input` until the field is left, so a late `value` would wipe it.
    for (const { attr, model } of kept) {
      if (attr !== "value" || !setIn.has(`${model.id} value_input`)) continue;
      const field = bokehDocument.get_model_by_id(model.id);
      field.value = field.value_input;
    }
  }

  /** @param {{kind: string, text: string}} message */
  async function show({ kind, text }) {
    const body = JSON.parse(text);
    const restoreFocus = rememberFocus();
    try {
      if (kind === "embed") {
        const { Bokeh } = /** @type {any} */ (window);
        mendWidgets(Bokeh);
        const placed = { ...body.item, roots: body.slots, root_ids: Object.keys(body.slots) };
        await Bokeh.embed.embed_items(body.documents, [placed]);
        bokehDocument = Bokeh.documents.at(-1);
        bokehDocument.on_change(sendChange, false);
        removePreview();
        onActivity(null);
      } else {
        apply(body);
      }
    } finally {
      // Python draws nothing new until this is painted, so a slow or hidden page skips redraws.
      requestAnimationFrame(() => {
        restoreFocus();
        post("painted");
      });
    }
  }

  worker.onmessage = ({ data }) => {
    if (data.kind === "libraries") turn = Promise.all([loadScripts(), styled]);
    else if (data.kind === "command") onCommand(data.text);
    else if (data.kind === "preview") styled.then(() => showPreview(JSON.parse(data.text)));
    else if (data.kind in requests) requests[data.kind](data.text);
    else if (data.kind) {
      turn = turn
        ?.then(() => show(data))
        .catch((error) => (bokehDocument ? console.error(error) : fail(error)));
    } else if (data.failure) fail(data.failure);
    else if (data.activity) onActivity(data.activity);
  };
  worker.onerror = (event) => {
    if (!bokehDocument) fail(event.message ?? "Its script could not be loaded.");
  };
  return (report) => post("report", report);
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
