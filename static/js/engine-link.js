// The page's end of the engine worker.

/**
 * @typedef {object} EngineListener
 * @property {(report: string) => void} onReport A protocol message, as JSON text.
 * @property {(stage: string | null) => void} [onStage] Null once the engine has started.
 */

/**
 * Hands the canvas to a new engine worker.
 * @param {HTMLCanvasElement} canvas
 * @param {EngineListener} listener
 * @returns {(command: string) => void} Sends a protocol message. Early ones are queued.
 */
export function startEngine(canvas, { onReport, onStage }) {
  const worker = new Worker(new URL("./engine-worker.js", import.meta.url), {
    type: "module",
    name: "engine",
  });
  /** @param {string} detail */
  const fail = (detail) => {
    onStage?.(null);
    const message = "The engine failed. Reload the page, and run `gpulens doctor` if it recurs.";
    onReport(JSON.stringify({ kind: "Problem", cause: "internal", message, detail }));
  };
  worker.onmessage = ({ data }) => {
    if (data.report) onReport(data.report);
    else if (data.failure) fail(data.failure);
    else onStage?.(data.stage ?? null);
  };
  worker.onerror = (event) => fail(event.message ?? "Its script could not be loaded.");
  const offscreen = canvas.transferControlToOffscreen();
  worker.postMessage({ canvas: offscreen }, [offscreen]);
  return (command) => worker.postMessage(command);
}

/**
 * Tells the engine the canvas's size in device pixels, now and whenever it changes.
 * @param {HTMLCanvasElement} canvas
 * @param {(command: string) => void} send
 */
export function followSize(canvas, send) {
  let ratio = 0;
  const resize = () => {
    ratio = devicePixelRatio;
    const box = canvas.getBoundingClientRect();
    const [width, height] = [box.width, box.height].map((n) => Math.round(n * ratio));
    if (width && height) send(JSON.stringify({ kind: "Resize", width, height }));
  };
  resize();
  new ResizeObserver(resize).observe(canvas);
  // No event reports every change of the ratio: device emulation sends none.
  setInterval(() => ratio === devicePixelRatio || resize(), 250);
}
