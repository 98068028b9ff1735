// Makes Bokeh's data table a grid that the keyboard can sort and walk, with its blanks last.

const focusSinks = (/** @type {any} */ grid) => [grid._focusSink, grid._focusSink2];

/**
 * Bokeh makes a new SlickGrid whenever it draws the table afresh. The old one would stay for good,
 * listening to the scrolling of every element above it.
 * @param {any} prototype That of Bokeh's `DataTableView`.
 */
export function freeOldGrids(prototype) {
  const makeGrid = prototype._render_table;
  prototype._render_table = function () {
    if (this.grid) {
      for (const sink of focusSinks(this.grid)) sink.remove();
      this.grid.destroy();
    }
    makeGrid.call(this);
  };
}

/** @param {any} view A `DataTableView` that has just made its SlickGrid. */
export function mendGrid({ grid, wrapper_el: table }) {
  table.ariaLabel = "Events";
  for (const stop of table.querySelectorAll("[tabindex]")) stop.removeAttribute("tabindex");
  // They take the focus after a click, and a grid may hold nothing but rows.
  for (const sink of focusSinks(grid)) {
    sink.tabIndex = -1;
    table.after(sink);
  }
  for (const [at, heading] of table.querySelectorAll("[role=columnheader]").entries()) {
    // The columns that sort largest first are those of figures, which stand to the right.
    heading.classList.toggle("figure", !grid.getColumns()[at].defaultSortAsc);
    heading.tabIndex = 0;
    heading.onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
      if (key === "Enter") heading.click();
    };
  }
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const [at = -1] = grid.getSelectedRows();
    const last = grid.getDataLength() - 1;
    const row = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: last }[event.key];
    if (row === undefined || last < 0 || event.target !== event.currentTarget) return;
    event.preventDefault();
    grid.setSelectedRows([Math.max(0, Math.min(row, last))]);
  }
  Object.assign(grid.getViewportNode(), { role: "rowgroup", tabIndex: 0, onkeydown });
}

/**
 * @param {{source: any, index: number[]}} table
 * @param {any[]} sorts
 */
export function putBlanksLast({ source, index }, sorts) {
  if (!sorts[0]?.sortCol) return;
  const values = source.get_array(sorts[0].sortCol.field);
  const blank = (/** @type {number} */ row) => +(values[row] === "" || Number.isNaN(values[row]));
  index.sort((a, b) => blank(a) - blank(b));
}
