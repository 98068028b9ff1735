// The dashboard's worker: boots Pyodide with Panel, then passes messages to and from Python.
import { startDashboardPython } from "./python.js";
import { runWorker } from "./worker.js";

runWorker(async (/** @type {object} */ options, post) => {
  const pyodide = await startDashboardPython((activity) => post({ activity }));
  post({ activity: "Importing Panel and Bokeh" });
  pyodide.pyimport("webapp.dashboard.shell.libraries").load();
  const { Link } = pyodide.pyimport("webapp.dashboard.shell.link");
  post({ activity: "Building the dashboard" });
  const link = Link.callKwargs(
    (/** @type {string} */ kind, /** @type {string} */ text) => post({ kind, text }),
    options,
  );
  pyodide.runPython("gc.freeze(); gc.enable()");
  // For the browser's console, and for tests that look inside.
  Object.assign(self, { pyodide, link });
  return (/** @type {{kind: string, text: string, files?: unknown}} */ { kind, text, files }) =>
    link.receive(kind, text, files);
});
