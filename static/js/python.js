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
/** @typedef {"snapshot" | "engine" | "views" | "timing" | "msgspec" | "numpy" | "dashboard"} ArchiveName */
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
 * Python with NumPy and GPU Lens importable. Bokeh and Panel are in the archive "dashboard".
 * The caller turns the garbage collector on again once it has imported them.
 * @param {OnActivity} [onActivity]
 * @returns {Promise<Pyodide>}
 */
export async function startDashboardPython(onActivity = () => {}) {
  onActivity("Starting Python");
  // It downloads from the start, but is inflated only once the preview is up.
  download("dashboard").catch(() => {});
  const [pyodide, ...archives] = await Promise.all([
    boot({ PANEL_CDN_ROOT: new URL("vendor/panel/", SITE).href }),
    fetchArchive("engine"),
    fetchArchive("views"),
    fetchArchive("msgspec"),
    fetchArchive("numpy"),
  ]);
  // What the imports make lives for good, so looking for garbage in it only costs time.
  pyodide.runPython("import gc; gc.disable()");
  onActivity("Loading NumPy and GPU Lens");
  for (const archive of archives) unpack(pyodide, archive);
  return pyodide;
}

/**
 * Make a package importable. It is fetched once; a call after a failure tries again.
 * @param {Pyodide} pyodide
 * @param {"timing" | "numpy" | "dashboard"} name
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
  const [{ loadPyodide }, url] = await Promise.all([
    import(`${indexURL}pyodide.mjs`),
    archiveUrl("snapshot"),
  ]);
  const snapshot = get(url).then(inflate);
  const pyodide = await loadPyodide({ indexURL, _loadSnapshot: snapshot });
  // Pyodide would keep its copy for good.
  structuredClone(null, { transfer: [(await snapshot).buffer] });
  pyodide.runPython(`__import__("os").environ.update(${JSON.stringify(env)})`);
  // Otherwise every visit would draw the same numbers.
  pyodide.runPython(`__import__("random").seed()`);
  return pyodide;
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
function download(name) {
  return once(`${name} download`, async () => (await get(await archiveUrl(name))).arrayBuffer());
}

/** @param {ArchiveName} name */
async function fetchArchive(name) {
  const data = await download(name);
  loads.delete(`${name} download`);
  return (await archiveUrl(name)).pathname.endsWith(".pack") ? inflate(new Response(data)) : data;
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
