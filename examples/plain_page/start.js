import { loadPyodide } from "./node_modules/pyodide/pyodide.mjs";

const url = (path) => new URL(path, import.meta.url).href;
const text = async (path) => (await fetch(url(path))).text();

try {
  const pyodide = (window.pyodide = await loadPyodide());
  await pyodide.loadPackage(url("dist/micropip-0.11.1-py3-none-any.whl"));
  // The wheel's dependencies are for the command line. TimingManager needs none of them.
  const wheel = url("dist/gpulens-0.2.0-py3-none-any.whl");
  await pyodide.pyimport("micropip").install.callKwargs(wheel, { deps: false });
  pyodide.FS.writeFile("work.wgsl", await text("work.wgsl"));
  await pyodide.runPythonAsync(await text("main.py"));
  await pyodide.runPythonAsync("await main()");
} catch (error) {
  document.getElementById("output").textContent = `Failed: ${error.message}`;
}
