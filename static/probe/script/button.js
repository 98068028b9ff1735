// A button that records and saves, for a device with no console.

// @ts-expect-error: esbuild gives a stylesheet as text.
import css from "./button.css" with { type: "text" };
import { later } from "../core/state.js";

/** A phone may ask where to save before it reads the file. */
const SAVING_MS = 60000;
let shown = false;

/** @param {import("./session.js").Session} session */
export function showButton(session) {
  if (shown) return;
  shown = true;
  const host = document.createElement("gpulens-button");
  const root = host.attachShadow({ mode: "open" });
  // Unlike a style element, this needs nothing of the Content Security Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [sheet];
  const button = document.createElement("button");
  root.append(button);
  session.onChange = () => {
    button.className = session.messages ? "on" : "";
    button.textContent = session.messages ? "Stop and save" : "Record GPU";
  };
  session.onChange();
  button.onclick = async (event) => {
    event.stopPropagation();
    // Or a game's space bar would press it again.
    button.blur();
    const { messages } = session;
    if (!messages) return session.start();
    const href = URL.createObjectURL(await session.stop());
    const download = `${messages.startedAt.slice(0, 19).replace(/\D/g, "-")}.gpulens`;
    Object.assign(document.createElement("a"), { href, download }).click();
    later(SAVING_MS, () => URL.revokeObjectURL(href));
    for (const note of messages.notes) button.append(`. ${note}`);
  };
  const add = () => document.documentElement.append(host);
  // An init script runs before there is any element.
  if (document.documentElement) add();
  else addEventListener("DOMContentLoaded", add);
}
