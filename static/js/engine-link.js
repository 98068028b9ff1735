// The page's end of the engine worker.
import { watchdog } from "./watchdog.js";

/**
 * @typedef {object} EngineListener
 * @property {(report: string) => void} onReport A protocol message, as JSON text.
 * @property {(activity: string | null) => void} [onActivity] Null once the engine has started.
 * @property {number} patienceS How long a user's scene may keep the engine from answering.
 * @property {() => void} onHang
 * @property {() => void} [onAnswer] The engine has taken in the commands sent so far.
 */

/**
 * @typedef {object} EngineLink
 * @property {(command: string) => void} send Sends a protocol message. Early ones are queued.
 * @property {() => boolean} isHung
 * @property {() => {checkpoint: string, fallback: string}} end Ends the worker. Gives the commands
 *   with which a new one carries on, and runs the last good scene if there is one.
 */

/**
 * Hands the canvas to a new engine worker.
 * @param {HTMLCanvasElement} canvas
 * @param {EngineListener} listener
 * @returns {EngineLink}
 */
export function startEngine(canvas, { onReport, onActivity, patienceS, onHang, onAnswer }) {
  const worker = new Worker(new URL("./engine-worker.js", import.meta.url), {
    type: "module",
    name: "engine",
  });
  /** @param {string} detail */
  const fail = (detail) => {
    onActivity?.(null);
    const message = "The engine failed. Reload the page, and run `gpulens doctor` if it recurs.";
    onReport(JSON.stringify({ kind: "Problem", cause: "internal", message, detail }));
  };
  const dog = watchdog(() => worker.postMessage({ ping: true }), patienceS, onHang);
  const rescue = { checkpoint: "", fallback: "" };
  worker.onmessage = ({ data }) => {
    dog.heard();
    rescue.checkpoint = data.checkpoint ?? rescue.checkpoint;
    rescue.fallback = data.fallback ?? rescue.fallback;
    if (data.report) onReport(data.report);
    else if (data.failure) fail(data.failure);
    else if ("watch" in data) dog.watch(data.watch);
    else if (!data.pong) onActivity?.(data.activity ?? null);
    if (!data.report) onAnswer?.();
  };
  worker.onerror = (event) => fail(event.message ?? "Its script could not be loaded.");
  const offscreen = canvas.transferControlToOffscreen();
  worker.postMessage({ canvas: offscreen }, [offscreen]);
  return {
    send: (command) => worker.postMessage(command),
    isHung: dog.isHung,
    end() {
      dog.watch(false);
      worker.onmessage = null;
      worker.terminate();
      return rescue;
    },
  };
}

/**
 * Tells the engine the canvas's size in device pixels, now and whenever it changes.
 * @param {HTMLCanvasElement} canvas
 * @param {(command: string) => void} send
 * @returns {() => void} Stops.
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
  const observer = new ResizeObserver(resize);
  observer.observe(canvas);
  // No event reports every change of the ratio: device emulation sends none.
  const timer = setInterval(() => ratio === devicePixelRatio || resize(), 250);
  return () => {
    observer.disconnect();
    clearInterval(timer);
  };
}
