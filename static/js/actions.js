// Hears the buttons and file inputs of the dashboard's own markup, which have a `data-action`.
import { say } from "./requests.js";

/** One byte past the largest capture, which is enough for Python to refuse it. */
const MOST_BYTES = 2 ** 28 + 1;

/** @param {(text: string, files?: [string, ArrayBuffer][]) => void} act */
export function hearActions(act) {
  document.addEventListener("click", (event) => event.detail > 1 && dropRepeat(event), true);
  document.addEventListener("keydown", (event) => event.repeat && dropHeldEnter(event), true);
  document.addEventListener("click", (event) => {
    const button = event.composedPath().find((node) => node instanceof HTMLButtonElement);
    if (button?.dataset.action) act(`${button.dataset.action} ${button.value}`);
  });
  document.addEventListener("keydown", moveAmongHitches);
  document.addEventListener("input", async (event) => {
    const [input] = event.composedPath();
    if (!(input instanceof HTMLInputElement && input.dataset.action && input.files?.length)) return;
    const files = [...input.files];
    // Otherwise choosing the same file again would not count as a change.
    input.value = "";
    try {
      act(input.dataset.action, await Promise.all(files.map(read)));
    } catch {
      say(`The browser could not read ${files.map((file) => file.name).join(", ")}.`);
    }
  });
}

/**
 * After the first click of a double click, another button may lie under the pointer: the next
 * recording's Discard, or Record in the place of Stop. Only buttons that step take both clicks.
 * @param {Event} event
 */
function dropRepeat(event) {
  const path = event.composedPath();
  const steps = path.some((node) => node instanceof Element && node.matches(".steps"));
  if (steps || !path.some((node) => node instanceof HTMLButtonElement)) return;
  event.preventDefault();
  event.stopPropagation();
}

/** @param {KeyboardEvent} event The list is one stop of the Tab key, so the arrows move in it. */
function moveAmongHitches(event) {
  const [button] = event.composedPath();
  if (!(button instanceof HTMLButtonElement && button.matches(".hitch"))) return;
  const next = { ArrowDown: button.nextElementSibling, ArrowUp: button.previousElementSibling }[event.key];
  if (!(next instanceof HTMLButtonElement)) return;
  event.preventDefault();
  next.focus();
}

/** @param {KeyboardEvent} event A held Enter clicks again and again. */
const dropHeldEnter = (event) => event.key === "Enter" && dropRepeat(event);

/**
 * @param {File} file
 * @returns {Promise<[string, ArrayBuffer]>}
 */
async function read(file) {
  return [file.name, await file.slice(0, MOST_BYTES).arrayBuffer()];
}
