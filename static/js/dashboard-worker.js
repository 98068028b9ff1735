// The dashboard's worker: boots Pyodide with Panel, then passes messages to and from Python.
import { startDashboardPython } from "./python.js";
import { runWorker } from "./worker.js";

runWorker(async (/** @type {object} */ options, post) => {
  const pyodide = await startDashboardPython((stage) => post({ stage }));
  post({ stage: "Importing Panel and Bokeh" });
  pyodide.pyimport("webapp.dashboard.shell.libraries").load();
  const { Link } = pyodide.pyimport("webapp.dashboard.shell.link");
  post({ stage: "Building the dashboard" });
  const link = Link.callKwargs(
    (/** @type {string} */ kind, /** @type {string} */ text) => post({ kind, text }),
    new URL("..", import.meta.url).href,
    options,
  );
  pyodide.runPython("gc.freeze(); gc.enable()");
  // For the browser's console, and for tests that look inside.
  Object.assign(self, { pyodide, link });
  return (/** @type {{kind: string, text: string}} */ { kind, text }) => link.receive(kind, text);
});
