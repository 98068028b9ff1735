// The page's end of the engine worker.

/**
 * Hands the canvas to a new engine worker.
 * @param {HTMLCanvasElement} canvas
 * @param {object} listener
 * @param {(report: string) => void} listener.onReport A protocol message, as JSON text.
 * @param {(activity: string | null) => void} [listener.onActivity] Null once the engine has started.
 * @param {number} listener.patienceS How long a user's scene may keep the engine from answering.
 * @param {() => void} listener.onHang
 * @param {() => void} [listener.onAnswer] The engine has taken in the commands sent so far.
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
  // A hang is counted in ticks, not time: a hidden tab's timers are slowed, and a computer sleeps.
  let unanswered = 0;
  let timer = 0;
  function tick() {
    if (unanswered === patienceS) onHang();
    if (unanswered++ === 0) worker.postMessage({ ping: true });
  }
  const rescue = { checkpoint: "", fallback: "" };
  worker.onmessage = ({ data }) => {
    unanswered = 0;
    rescue.checkpoint = data.checkpoint ?? rescue.checkpoint;
    rescue.fallback = data.fallback ?? rescue.fallback;
    if (data.report) onReport(data.report);
    else if (data.failure) fail(data.failure);
    else if ("watch" in data) {
      clearInterval(timer);
      if (data.watch) timer = setInterval(tick, 1000);
    } else if (!data.pong) onActivity?.(data.activity ?? null);
    if (!data.report) onAnswer?.();
  };
  worker.onerror = (event) => fail(event.message ?? "Its script could not be loaded.");
  const offscreen = canvas.transferControlToOffscreen();
  worker.postMessage({ canvas: offscreen }, [offscreen]);
  return {
    /** @param {string} command A protocol message. Early ones are queued. */
    send: (command) => worker.postMessage(command),
    isHung: () => unanswered > patienceS,
    /** Gives the commands with which a new worker carries on, and runs the last good scene. */
    end() {
      clearInterval(timer);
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
