// Ties the Shader tab's listing to its editor. An engine's shader has hundreds of lines.

/** @type {HTMLElement | undefined} */
let editor;

/** @param {HTMLElement} element Any widget's, once it has been rendered. */
export function mendShaderTab(element) {
  if (element.matches(".editor")) editor = element;
  if (!element.matches(".listing") || element.onclick) return;
  const root = /** @type {ShadowRoot} */ (element.shadowRoot);
  /** @type {Element | null} */
  let revealed = null;
  function reveal() {
    const table = root.querySelector("table");
    // In a tab that is out of sight, nothing can scroll yet.
    if (table === revealed || !element.clientHeight) return;
    revealed = table;
    const row = costliest([...root.querySelectorAll("tr")]);
    if (!row) return;
    const below = row.getBoundingClientRect().top - element.getBoundingClientRect().top;
    element.scrollTop += below - element.clientHeight / 2;
    goToLineOf(row);
  }
  new MutationObserver(() => requestAnimationFrame(reveal)).observe(root, {
    childList: true,
    subtree: true,
  });
  new ResizeObserver(() => requestAnimationFrame(reveal)).observe(element);
  element.onclick = (event) => {
    const row = event.composedPath().find((node) => node instanceof HTMLTableRowElement);
    // A drag that selects some of the listing's text ends in a click too.
    if (row && !String(getSelection())) goToLineOf(row)?.focus();
  };
}

/** @param {HTMLTableRowElement[]} rows */
function costliest(rows) {
  /** @param {HTMLElement} row */
  const share = (row) => Number(row.style.getPropertyValue("--share"));
  return rows.filter(share).sort((a, b) => share(b) - share(a))[0];
}

/**
 * Puts the editor's cursor on the line that a row lists.
 * @param {HTMLTableRowElement} row
 */
function goToLineOf(row) {
  const area = editor?.shadowRoot?.querySelector("textarea");
  const number = Number(row.cells[0].textContent);
  if (!area || !number) return null;
  const lines = area.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  area.setSelectionRange(start, start);
  area.scrollTop = (area.scrollHeight * (number - 0.5)) / lines.length - area.clientHeight / 2;
  return area;
}
