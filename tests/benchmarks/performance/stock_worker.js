// The other side of the start-up benchmark: Pyodide as published and, given wheels, one Panel
// chart serialised from them. It is never drawn, which only favours this side.
import { loadPyodide } from "./pyodide.mjs";

const ONE_CHART = `
import panel as pn
from bokeh.plotting import figure
from panel.io.pyodide import init_doc, write_doc
init_doc()
chart = figure()
chart.line([0, 1], [0, 1])
pn.panel(chart).servable()
await write_doc()
`;

self.onmessage = async ({ data: wheels }) => {
  try {
    const downloads = wheels.map(async (name) => (await fetch(name)).arrayBuffer());
    const pyodide = await loadPyodide();
    const extractDir = "/lib/python3.14/site-packages";
    for (const download of downloads) pyodide.unpackArchive(await download, "zip", { extractDir });
    if (wheels.length) await pyodide.runPythonAsync(ONE_CHART);
    postMessage(null);
  } catch (error) {
    postMessage(String(error));
  }
};
