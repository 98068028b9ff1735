// The dashboard's worker: boots Pyodide, previews the Live tab while it loads Panel, and passes
// messages to and from Python.
import { loadArchive, startDashboardPython } from "./python.js";
import { runWorker } from "./worker.js";

runWorker(async (/** @type {object} */ options, post, listen) => {
  /** @param {any} receiver A `Preview` or a `Link`. */
  const passTo =
    (receiver) =>
    (/** @type {{kind: string, text: string, files?: unknown}} */ { kind, text, files }) =>
      receiver.receive(kind, text, files);
  const pyodide = await startDashboardPython((activity) => post({ activity }));
  const preview = pyodide
    .pyimport("webapp.dashboard.shell.preview")
    .Preview.callKwargs(
      (/** @type {string} */ kind, /** @type {string} */ text) => post({ kind, text }),
      options,
    );
  listen(passTo(preview));
  post({ activity: "Loading the controls and the other tabs" });
  const redraws = setInterval(() => preview.redraw(), 25);
  await preview.first_chart();
  post({ kind: "libraries" });
  await loadArchive(pyodide, "dashboard").finally(() => clearInterval(redraws));
  const link = await preview.hand_over();
  pyodide.runPython("gc.freeze(); gc.enable()");
  // For the browser's console, and for tests that look inside.
  Object.assign(self, { pyodide, link });
  return passTo(link);
});
