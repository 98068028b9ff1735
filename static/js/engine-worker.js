// The engine's worker: boots Pyodide, then passes protocol messages to and from Python.
import { loadArchive, startEnginePython } from "./python.js";
import { runWorker } from "./worker.js";

runWorker(async (/** @type {{canvas: OffscreenCanvas}} */ { canvas }, post) => {
  const pyodide = await startEnginePython((activity) => post({ activity }));
  post({ activity: "Opening the GPU" });
  let watched = false;
  // Once Python hangs it is too late to ask where it has got to, so every message says.
  const checkpoint = () => (watched ? service.checkpoint() : undefined);
  /** @type {any} */
  const service = pyodide.pyimport("pyengine.engine.service").EngineService(
    (/** @type {string} */ report) => post({ report, checkpoint: checkpoint() }),
    (/** @type {"timing" | "numpy"} */ name) => loadArchive(pyodide, name),
    (/** @type {boolean} */ watch, /** @type {string} */ fallback) => {
      watched = watch;
      post({ watch, fallback, checkpoint: service.checkpoint() });
    },
  );
  await service.start(canvas);
  // For the browser's console, and for tests that look inside.
  Object.assign(self, { pyodide, service });
  return (/** @type {string | {ping: true}} */ message) =>
    typeof message === "string" ? service.receive(message) : post({ pong: true });
});
