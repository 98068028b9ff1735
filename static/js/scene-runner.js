// Runs scenes beside the dashboard: loads the user's on every save, and replaces a hung engine.
import { followSize, startEngine } from "./engine-link.js";
import { followSceneFile } from "./scene-file.js";

const DEFAULT_SCENE = "shadows";
const PATIENCE_S = 4;
const HUNG =
  `The scene's Python has not returned for ${PATIENCE_S} s, and may be in an endless loop. ` +
  "Stop it, or save a fix. The history is kept.";
const STOPPED = "The scene was stopped. Save its file to run it again.";
const BACK = "The scene was stopped, and the last good one is back. Save a fix to go on.";
const UNFOLLOWED =
  "The server has stopped, so saves of the scene's files no longer arrive. " +
  "Run `gpulens serve` again on this port to go on.";

/**
 * @param {URLSearchParams} query
 * @param {(report: string) => void} onReport
 * @param {(activity: string | null) => void} onActivity
 * @returns {(command: string) => void} Takes the dashboard's commands.
 */
export function runScene(query, onReport, onActivity) {
  const { scene, timing, ...parameters } = Object.fromEntries(query);
  const asksForDemo = scene && !/\.py$/i.test(scene);
  let canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  /** The user's scene as last saved, as a LoadScene. @type {any} */
  let own = null;
  /** A save that the engine has yet to take in. */
  let unheard = "";
  /** Shown once the last good scene is back, since a load clears the banner. */
  let afterLoad = "";
  /** With timing on from the start, the scene waits for it, so that no frame goes untimed. */
  let onTimingSettled = () => {};
  let settling = timing === "on";
  const timingSettled = settling && new Promise((resolve) => (onTimingSettled = () => resolve(0)));
  let { engine, stopFollowing } = start();

  /** The running benchmark of a user's files, whose code may never return. */
  let benchmark = 0;

  /** @param {string} cause @param {string} message */
  const complain = (cause, message, of_file = false) =>
    onReport(JSON.stringify({ kind: "Problem", cause, message, of_file }));

  function start() {
    const engine = startEngine(canvas, {
      onReport(report) {
        onReport(report);
        if (settling && /^(on|failed|unsupported)$/.test(JSON.parse(report).timing)) {
          settling = false;
          onTimingSettled();
        }
        if (benchmark && /^Job(Done|Failed)$/.test(JSON.parse(report).kind)) benchmark = 0;
        if (afterLoad && JSON.parse(report).kind === "SceneLoaded") {
          complain("scene_error", afterLoad, true);
          afterLoad = "";
        }
      },
      onActivity,
      patienceS: PATIENCE_S,
      onHang: () => (unheard ? replaceEngine() : complain("hung", HUNG)),
      onAnswer: () => (unheard = ""),
    });
    return { engine, stopFollowing: followSize(canvas, engine.send) };
  }

  function replaceEngine() {
    const { checkpoint, fallback } = engine.end();
    stopFollowing();
    // A canvas can be handed to a worker only once.
    const fresh = /** @type {HTMLCanvasElement} */ (canvas.cloneNode());
    canvas.replaceWith(fresh);
    canvas = fresh;
    ({ engine, stopFollowing } = start());
    for (const command of [checkpoint, fallback, unheard]) if (command) engine.send(command);
    afterLoad = fallback && !unheard ? BACK : "";
    complain("scene_error", fallback || unheard ? "Stopped. Starting the engine again." : STOPPED);
  }

  /** @param {number} job A cancelled one, which has had its time to end. */
  function endIfStuck(job) {
    if (benchmark !== job) return;
    benchmark = 0;
    onReport(JSON.stringify({ kind: "JobDone", job, result: null }));
    replaceEngine();
    afterLoad = "";
  }

  /** @param {any} message A LoadScene. */
  function offer(message) {
    own = message;
    onReport(JSON.stringify({ kind: "SceneOffered", name: message.name }));
  }

  /** @param {any} message A LoadScene, or a Problem. */
  function load(message) {
    if (message.kind === "Problem") {
      // The banner of a hang holds the Stop button, so it has to stay.
      if (engine.isHung()) return complain("hung", `${message.message}\n${HUNG}`);
      return complain(message.cause, message.message, true);
    }
    const wanted = { ...message.parameters, ...(asksForDemo ? {} : parameters) };
    // The address and the command line were written for an earlier version of the file.
    unheard = JSON.stringify({ ...message, parameters: wanted, skip_unfit: true });
    offer(message);
    if (engine.isHung()) replaceEngine();
    else engine.send(unheard);
  }

  followSceneFile(load, () => complain("bad_input", UNFOLLOWED, true))
    .catch(() => null)
    .then(async (first) => {
      await timingSettled;
      // A save has overtaken it.
      if (own) return;
      if (first && !asksForDemo) return load(first);
      if (first?.kind === "LoadScene") offer(first);
      const demo = scene ? { name: scene, parameters } : { name: DEFAULT_SCENE };
      engine.send(JSON.stringify({ kind: "LoadScene", ...demo }));
    });
  if (timing === "on") engine.send(JSON.stringify({ kind: "SetTiming", enabled: true }));

  return (command) => {
    const { kind, name, job, options } = JSON.parse(command);
    if (kind === "StartJob" && options?.main) benchmark = job;
    if (kind === "CancelJob") setTimeout(endIfStuck, PATIENCE_S * 1000, job);
    if (kind === "StopScene") {
      if (engine.isHung()) replaceEngine();
    } else if (kind === "LoadScene" && name === own?.name) load(own);
    else engine.send(command);
  };
}
