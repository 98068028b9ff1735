// Shows the Live tab as `webapp/dashboard/shell/preview.py` sends it, until BokehJS takes over.

/** What each pane shows now. @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Each pane has a shadow root and a class as in Panel, so the same styles apply.
 * @param {Record<string, string>} panes Their markup, by their class.
 */
export function showPreview(panes) {
  const preview = document.getElementById("preview");
  if (!preview) return;
  preview.hidden = false;
  for (const pane of preview.querySelectorAll("div")) {
    const markup = panes[pane.className];
    pane.hidden = markup === undefined;
    // A button that is made anew between the press and the release is not clicked.
    if (pane.hidden || shown.get(pane) === markup) continue;
    shown.set(pane, markup);
    (pane.shadowRoot ?? pane.attachShadow({ mode: "open" })).innerHTML = `<div>${markup}</div>`;
  }
}

export const removePreview = () => document.getElementById("preview")?.remove();
