// What the dashboard asks of the page around it, as `webapp/dashboard/state/page.py` sends it.
import { offerTabs } from "./tabs.js";

const BASELINE_KEY = "gpulens.baseline";
const SAID_MS = 6000;
const DOWNLOAD_MS = 60_000;

let saidTimer = 0;

/** @param {string} words */
export function say(words) {
  const toast = /** @type {HTMLElement} */ (document.getElementById("said"));
  toast.replaceChildren(Object.assign(document.createElement("p"), { textContent: words }));
  clearTimeout(saidTimer);
  saidTimer = setTimeout(() => toast.replaceChildren(), SAID_MS);
}

export const storedBaseline = () => withStorage((storage) => storage.getItem(BASELINE_KEY)) ?? "";

/** @type {Record<string, (text: string) => void>} */
export const requests = {
  say,
  baseline(text) {
    withStorage((storage) => storage.removeItem(BASELINE_KEY));
    withStorage((storage) => storage.setItem(BASELINE_KEY, text));
  },
  download(text) {
    const { name, data } = JSON.parse(text);
    const binary = atob(data);
    // `Uint8Array.from` would first make a list of the characters, and stall the page.
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  },
  tabs: (text) => offerTabs(JSON.parse(text)),
  address(text) {
    const query = String(new URLSearchParams(JSON.parse(text)));
    if (query) history.replaceState(null, "", `?${query}`);
  },
  picture: (text) => document.body.classList.toggle("without-picture", !JSON.parse(text)),
  unsaved(text) {
    window.onbeforeunload = JSON.parse(text) ? (event) => event.preventDefault() : null;
  },
};

/**
 * Storage may be full or blocked, which only costs a baseline its way through a reload.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}
