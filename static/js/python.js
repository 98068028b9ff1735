// Starts Python in a worker. Every URL is relative to this file, so the site works under any path.
import { inflate, writePack } from "./pack.js";

/**
 * The part of Pyodide's interface that GPU Lens uses.
 * @typedef {object} Pyodide
 * @property {(code: string, options?: object) => any} runPython
 * @property {(name: string) => any} pyimport
 * @property {(data: ArrayBuffer, format: string, options: {extractDir: string}) => void} unpackArchive
 * @property {any} FS
 */
/** @typedef {"wheel" | "engine" | "timing" | "msgspec" | "numpy" | "dashboard"} ArchiveName */
/** @typedef {(activity: string) => void} OnActivity */

const SITE = new URL("../", import.meta.url);

/** A worker runs one Python, so these are its own. @type {Map<string, Promise<any>>} */
const loads = new Map();

/**
 * Python with `pyengine` and msgspec importable, and nothing else that would delay the first frame.
 * @param {OnActivity} [onActivity]
 * @returns {Promise<Pyodide>}
 */
export async function startEnginePython(onActivity = () => {}) {
  onActivity("Starting Python");
  const [pyodide, engine, msgspec] = await Promise.all([
    boot({}),
    fetchArchive("engine"),
    fetchArchive("msgspec"),
  ]);
  onActivity("Loading the engine");
  unpack(pyodide, msgspec);
  unpack(pyodide, engine);
  return pyodide;
}

/**
 * Python with NumPy, Bokeh, Panel and GPU Lens installed, none of them imported yet.
 * The caller turns the garbage collector on again once it has imported them.
 * @param {OnActivity} [onActivity]
 * @returns {Promise<Pyodide>}
 */
export async function startDashboardPython(onActivity = () => {}) {
  onActivity("Starting Python");
  const [pyodide, wheel, msgspec, numpy, dashboard] = await Promise.all([
    boot({ PANEL_CDN_ROOT: new URL("vendor/panel/", SITE).href }),
    fetchArchive("wheel"),
    fetchArchive("msgspec"),
    fetchArchive("numpy"),
    fetchArchive("dashboard"),
  ]);
  // What the imports make lives for good, so looking for garbage in it only costs time.
  pyodide.runPython("import gc; gc.disable()");
  onActivity("Unpacking NumPy, Bokeh and Panel");
  unpack(pyodide, msgspec);
  unpack(pyodide, numpy);
  unpack(pyodide, dashboard);
  onActivity("Installing GPU Lens");
  // micropip reads a wheel's name and version from its file name.
  const path = `/tmp/${(await archiveUrl("wheel")).pathname.split("/").pop()}`;
  pyodide.FS.writeFile(path, new Uint8Array(wheel));
  const micropip = pyodide.pyimport("micropip");
  await micropip.install.callKwargs(`emfs:${path}`, { deps: false });
  micropip.destroy();
  pyodide.FS.unlink(path);
  return pyodide;
}

/**
 * Make a package importable. It is fetched once; a call after a failure tries again.
 * @param {Pyodide} pyodide
 * @param {"timing" | "numpy"} name
 * @returns {Promise<void>}
 */
export function loadArchive(pyodide, name) {
  return once(name, async () => unpack(pyodide, await fetchArchive(name)));
}

/**
 * Keeps what `load` gives, unless it fails.
 * @param {string} key
 * @param {() => Promise<any>} load
 */
function once(key, load) {
  const loading =
    loads.get(key) ??
    load().catch((error) => {
      loads.delete(key);
      throw error;
    });
  loads.set(key, loading);
  return loading;
}

/**
 * @param {Record<string, string>} env
 * @returns {Promise<Pyodide>}
 */
async function boot(env) {
  const indexURL = new URL("vendor/pyodide/", SITE).href;
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`);
  return loadPyodide({ indexURL, env });
}

/**
 * @param {Pyodide} pyodide
 * @param {ArrayBuffer | Uint8Array} data A zip, or an inflated pack.
 */
function unpack(pyodide, data) {
  const extractDir = pyodide.runPython("__import__('site').getsitepackages()[0]");
  if (data instanceof Uint8Array) writePack(pyodide.FS, data, extractDir);
  else pyodide.unpackArchive(data, "zip", { extractDir });
  pyodide.runPython("__import__('importlib').invalidate_caches()");
}

/** @param {ArchiveName} name */
async function archiveUrl(name) {
  const read = async () => (await get(new URL("manifest.json", SITE))).json();
  return new URL((await once("manifest", read)).archives[name], SITE);
}

/** @param {ArchiveName} name */
async function fetchArchive(name) {
  const url = await archiveUrl(name);
  const response = await get(url);
  return url.pathname.endsWith(".pack") ? inflate(response) : response.arrayBuffer();
}

/** @param {URL} url */
async function get(url) {
  const response = await fetch(url, { cache: url.search ? "default" : "no-cache" }).catch(() => {
    throw new Error(`Could not download ${url.pathname}. Is the server still running?`);
  });
  if (!response.ok) {
    throw new Error(`Could not download ${url.pathname}: the server answered ${response.status}.`);
  }
  return response;
}
