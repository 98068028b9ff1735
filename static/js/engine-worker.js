// The engine's worker: boots Pyodide, then passes protocol messages to and from Python.
import { loadArchive, startEnginePython } from "./python.js";
import { runWorker } from "./worker.js";

runWorker(async (/** @type {{canvas: OffscreenCanvas}} */ { canvas }, post) => {
  const pyodide = await startEnginePython((stage) => post({ stage }));
  post({ stage: "Opening the GPU" });
  const service = pyodide.pyimport("pyengine.engine.service").EngineService(
    (/** @type {string} */ report) => post({ report }),
    (/** @type {"timing"} */ name) => loadArchive(pyodide, name),
  );
  await service.start(canvas);
  // For the browser's console, and for tests that look inside.
  Object.assign(self, { pyodide, service });
  return (/** @type {string} */ command) => service.receive(command);
});
