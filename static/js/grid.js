// Makes Bokeh's data table a grid that the keyboard can sort and walk, with its blanks last.

const ROWS_BELOW = 3;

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

/**
 * Bokeh's grid takes the focus whenever its selection is set, even from a field that is being typed
 * in. A click on a row still gives it the focus.
 * @param {any} prototype That of Bokeh's `DataTableView`.
 */
export function leaveFocusAlone(prototype) {
  const select = prototype.updateSelection;
  prototype.updateSelection = function () {
    if (this.grid) this.grid.focus = () => {};
    select.call(this);
  };
}

/**
 * The grid fits its columns to its width, which would cut a figure off from its unit.
 * @param {any} prototype That of Bokeh's `TableColumnView`.
 */
export function keepFiguresWhole(prototype) {
  const describe = prototype.toColumn;
  prototype.toColumn = function () {
    const column = describe.call(this);
    return isFigure(column) ? { ...column, minWidth: column.width, maxWidth: column.width } : column;
  };
}

/** The columns that sort largest first are those of figures. @param {any} column */
const isFigure = (column) => !column.defaultSortAsc;

/**
 * Tells the styles how far the grid is scrolled sideways, so that its names can stay in sight.
 * @param {HTMLElement} element Any widget's, once it has been rendered.
 */
export function followSideways(element) {
  if (!element.matches(".events")) return;
  element.onscroll = () => element.style.setProperty("--scrolled", `${element.scrollLeft}px`);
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
    heading.classList.toggle("figure", isFigure(grid.getColumns()[at]));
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
  // After the grid has taken the new selection, and any new rows that came with it.
  grid.onSelectedRowsChanged.subscribe(() => setTimeout(revealSelection, 0, grid));
  // A new grid may come with a selection, and has no height until it is laid out.
  const laidOut = new ResizeObserver(([{ contentRect }]) => {
    if (!contentRect.height) return;
    laidOut.disconnect();
    setTimeout(revealSelection, 0, grid);
  });
  laidOut.observe(grid.getViewportNode());
}

/**
 * Bokeh takes a row that is cut off by the table's edge to be in view, and does not scroll to it.
 * @param {any} grid
 */
function revealSelection(grid) {
  const [row] = grid.getViewportNode()?.isConnected ? grid.getSelectedRows() : [];
  if (row === undefined) return;
  grid.scrollRowIntoView(Math.min(row + ROWS_BELOW, grid.getDataLength() - 1));
  grid.scrollRowIntoView(row);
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
